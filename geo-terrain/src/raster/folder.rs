//! Files that lie together: in a folder, in a zip file, or on a server.

use super::file::{File, LARGEST_PIECE, Packed, Packing, Unpacked};
use crate::jobs::Runner;
use crate::net::url::Parts;
use crate::{Error, RangeReader, SourceOptions};
use std::collections::BTreeMap;
use std::io::{Cursor, Read, Seek};
use std::path::Path;
use std::sync::Arc;

/// The most files in a folder and those under it, or in a zip file.
const MOST_FILES: usize = 200_000;

pub(super) enum Folder<'a> {
    /// By their paths, in lower case.
    Listed(BTreeMap<String, File>),
    /// It cannot be listed, and a file's path is its URL.
    Server(&'a SourceOptions),
}

/// What macOS and Windows leave in folders and archives.
fn is_litter(step: &str) -> bool {
    step.starts_with(['.', '$']) || step == "__MACOSX"
}

impl Folder<'_> {
    /// The files in a folder, and in those up to `depth` levels under it.
    pub fn on_disk(path: &Path, depth: u32) -> Result<Self, Error> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![(path.to_owned(), depth)]);
        while let Some((folder, depth)) = folders.pop() {
            let listed = std::fs::read_dir(if folder.as_os_str().is_empty() {
                Path::new(".")
            } else {
                &folder
            });
            for entry in
                listed.map_err(|cause| Error::unreadable(folder.display(), cause))?.flatten()
            {
                let path = folder.join(entry.file_name());
                if is_litter(&entry.file_name().to_string_lossy()) {
                    continue;
                } else if path.is_file() {
                    let path = path.to_string_lossy().into_owned();
                    files.insert(Self::key(&path), File::on_disk(path));
                } else if depth > 0 && path.is_dir() {
                    folders.push((path, depth - 1));
                }
            }
            if files.len() + folders.len() > MOST_FILES && depth > 0 {
                return Err(Error::too_large(path.display(), MOST_FILES, "files"));
            }
        }
        Ok(Self::Listed(files))
    }

    fn key(path: &str) -> String {
        path.to_lowercase().replace('\\', "/")
    }

    pub async fn in_zip(
        zip: File,
        unpacked: &Arc<Unpacked>,
        runner: &Runner,
    ) -> Result<Self, Error> {
        let (zip, length) = zip.measured().await?;
        let entries = match zip.path() {
            Some(path) => {
                let file = std::fs::File::open(path)
                    .map_err(|cause| Error::unreadable(&zip.shown, cause))?;
                list_zip(std::io::BufReader::new(file))
            }
            None => list_zip(Cursor::new(zip.read(0..length.min(LARGEST_PIECE as u64)).await?)),
        };
        let file = |Entry { path, range, packing, length }| {
            let (outer, unpacked, runner) = (zip.clone(), unpacked.clone(), runner.clone());
            let packed =
                Packed { outer, range, packing, length, unpacked, runner, id: Packed::next_id() };
            (Self::key(&path), File::packed(&path, format!("{path} in {}", zip.shown), packed))
        };
        Ok(Self::Listed(
            entries.map_err(|fault| fault.at(&zip.shown))?.into_iter().map(file).collect(),
        ))
    }

    /// With their paths.
    pub fn files(&self) -> Vec<(&str, &File)> {
        match self {
            Self::Listed(files) => files.iter().map(|(path, file)| (&**path, file)).collect(),
            Self::Server(_) => Vec::new(),
        }
    }

    /// The file whose path is `rename` of another's. On a server, it may not exist.
    pub fn beside(&self, path: &str, rename: impl Fn(&str) -> String) -> Option<File> {
        match self {
            Self::Listed(files) => files.get(&Self::key(&rename(path))).cloned(),
            Self::Server(options) => {
                let parts = Parts::of(path);
                let url = Parts { path: &rename(parts.path), ..parts }.join();
                RangeReader::open(&url, options).ok().map(File::on_server)
            }
        }
    }
}

struct Entry {
    path: String,
    range: std::ops::Range<u64>,
    packing: Packing,
    length: u64,
}

fn list_zip(file: impl Read + Seek) -> Result<Vec<Entry>, Error> {
    let fail = |cause| Error::malformed("", format!("as a zip file: {cause}"));
    let mut zip = zip::ZipArchive::new(file).map_err(fail)?;
    if zip.len() > MOST_FILES {
        return Err(Error::too_large("", MOST_FILES, "files"));
    }
    let mut entries = Vec::new();
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index).map_err(fail)?;
        let path = String::from_utf8_lossy(entry.name_raw()).into_owned();
        if entry.is_dir() || path.split('/').any(|step| step != "." && is_litter(step)) {
            continue;
        }
        let packing = match entry.compression() {
            _ if entry.encrypted() => {
                return Err(Error::unreadable("", "it is encrypted; unpack it"));
            }
            zip::CompressionMethod::Stored => Packing::Stored,
            zip::CompressionMethod::Deflated => Packing::Deflate,
            _ => return Err(Error::unreadable("", "its compression is not deflate; unpack it")),
        };
        // No file is that long, and sums of such numbers cannot overflow.
        let [start, packed, length] =
            [entry.data_start().unwrap_or(0), entry.compressed_size(), entry.size()]
                .map(|it| it.min(1 << 60));
        entries.push(Entry { path, range: start..start + packed, packing, length });
    }
    Ok(entries)
}

/// What a gzip file holds.
pub(super) async fn gunzipped(
    file: File,
    unpacked: &Arc<Unpacked>,
    runner: &Runner,
) -> Result<File, Error> {
    let (outer, end) = file.measured().await?;
    let trailer = outer.read(end.saturating_sub(4)..end).await?;
    let length = trailer.try_into().map_or(0, u32::from_le_bytes).into();
    let (name, shown) = (outer.name.trim_end_matches(".gz").to_owned(), outer.shown.clone());
    let (unpacked, runner) = (unpacked.clone(), runner.clone());
    let packed = Packed {
        outer,
        range: 0..end,
        packing: Packing::Gzip,
        length,
        unpacked,
        runner,
        id: Packed::next_id(),
    };
    Ok(File::packed(&name, shown, packed))
}
