//! The checkout as a git URL.

use std::process::Command;

use crate::process::{Failure, output, root};

/// The checkout's `file://` URL. That shows only what is committed, so anything else is an error.
pub fn committed_url() -> Result<String, Failure> {
    let changes = output(Command::new("git").args(["status", "--porcelain"]).current_dir(root()))?;
    if !changes.is_empty() {
        let changes = changes.trim_end();
        return Err(format!(
            "`package` tries the last commit; commit or stash these first:\n{changes}"
        )
        .into());
    }
    Ok(file_url(&root().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")))
}

/// From an absolute path with forward slashes.
fn file_url(path: &str) -> String {
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"/:-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let path: String = path.bytes().map(escape).collect();
    format!("file:///{}", path.strip_prefix('/').unwrap_or(&path))
}

#[cfg(test)]
mod tests {
    use super::file_url;

    #[test]
    fn drive_letters_and_odd_characters_make_a_valid_url() {
        assert_eq!(file_url("/code/foxrain"), "file:///code/foxrain");
        assert_eq!(file_url("C:/My code/#2 ö"), "file:///C:/My%20code/%232%20%C3%B6");
    }
}
