//! Cache entries written by hand, as the documentation of version 1 describes them.

use crate::fixtures::write;
use std::io::Read;
use std::path::Path;

/// An entry's lifetime, for [`store`].
pub const FOREVER: &str =
    r#"{"expires":99999999999,"must_revalidate":false,"etag":null,"last_modified":null}"#;

/// `identity` is the URL with `***` for its key.
pub fn store(cache: &Path, identity: &str, header: &str, body: &[u8]) {
    let hash = identity.bytes().fold(0x6c62272e07bb014262b821756295c58d_u128, |hash, byte| {
        (hash ^ u128::from(byte)).wrapping_mul((1 << 88) + 0x13b)
    });
    let (content, mut crc) = ([header.as_bytes(), b"\n", body].concat(), flate2::Crc::new());
    crc.update(&content);
    let bytes = [b"GEOT", &crc.sum().to_le_bytes()[..], &content].concat();
    write(cache, &format!("v1/{hash:032x}.tile"), bytes);
}

/// Every name and every byte under a folder, gzip undone and UTF-16 narrowed, in lower case.
pub fn everything_in(folder: &Path) -> String {
    let mut all = Vec::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        all.extend(path.file_name().unwrap().as_encoded_bytes());
        let bytes =
            if path.is_dir() { everything_in(&path).into() } else { std::fs::read(path).unwrap() };
        if let Some(start) = bytes.windows(3).position(|magic| magic == [0x1f, 0x8b, 8]) {
            let _ = flate2::read::GzDecoder::new(&bytes[start..]).read_to_end(&mut all);
        }
        all.extend(bytes.into_iter().filter(|&byte| byte != 0));
    }
    String::from_utf8_lossy(&all).to_lowercase()
}
