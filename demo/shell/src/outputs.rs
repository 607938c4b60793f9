//! Finding out at the start, and not after the run, that a result cannot be written.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::Flags;

/// Makes the folders for the outputs and tries them, leaving any earlier results as they are.
pub fn prepare(flags: &Flags) -> Result<()> {
    ensure!(
        flags.report.is_none() || flags.report != flags.screenshot,
        "--screenshot and --report name the same file"
    );
    let first_frame = flags.frames.as_ref().map(|folder| folder.join(frame_name(0)));
    let outputs = [
        ("--screenshot", &flags.screenshot),
        ("--report", &flags.report),
        ("--frames", &first_frame),
    ];
    for (flag, path) in outputs {
        if let Some(path) = path {
            try_writing(path)
                .with_context(|| format!("{flag}: cannot write {}", path.display()))?;
        }
    }
    Ok(())
}

pub fn frame_name(index: u64) -> String {
    format!("{index:06}.png")
}

fn try_writing(path: &Path) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let existed = path.symlink_metadata().is_ok();
    OpenOptions::new().append(true).create(true).open(path)?;
    if existed { Ok(()) } else { fs::remove_file(path) }
}
