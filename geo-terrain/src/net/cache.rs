//! The disk cache: one file a reply, under `v1/`. A change of format takes a new folder, and must still read this one.
//!
//! A file is `GEOT`, a little-endian CRC-32 of all that follows, one line of JSON, and the body.
//! Its name is a hash of the key-free URL. It is written under another name and renamed, so a
//! reader in any process sees a whole entry or none. Its modification time is its last use.

use super::freshness::Freshness;
use crate::Error;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

const VERSION_FOLDER: &str = "v1";
const MAGIC: &[u8; 4] = b"GEOT";
/// A half-written file as old as this was left by a process that died.
const ABANDONED: Duration = Duration::from_secs(600);

pub(crate) struct Entry {
    pub freshness: Freshness,
    pub body: Vec<u8>,
}

pub(crate) struct DiskCache {
    folder: PathBuf,
    capacity: u64,
    /// Bytes that may be written before the folder is measured again. Others write to it too.
    allowance: AtomicU64,
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

impl DiskCache {
    pub fn open(folder: &Path, capacity: u64) -> Result<Self, Error> {
        let versioned = folder.join(VERSION_FOLDER);
        fs::create_dir_all(&versioned).map_err(|cause| {
            Error::invalid("cache folder", format!("{}: {cause}", folder.display()))
        })?;
        Ok(Self { folder: versioned, capacity, allowance: AtomicU64::new(0) })
    }

    /// FNV-1a in 128 bits: stable across releases, unlike the standard library's hash.
    fn path(&self, url: &str) -> PathBuf {
        let step = |hash: u128, byte| {
            (hash ^ u128::from(byte)).wrapping_mul(0x0100_0000_0000_0000_0000_013b)
        };
        self.folder.join(format!(
            "{:032x}.tile",
            url.bytes().fold(0x6c62_272e_07bb_0142_62b8_2175_6295_c58d, step)
        ))
    }

    /// A corrupt entry is removed, and reads as none.
    pub fn get(&self, url: &str, max_body: usize) -> Option<Entry> {
        let (path, mut bytes) = (self.path(url), Vec::new());
        File::open(&path)
            .ok()?
            .take((max_body as u64).saturating_add(4096))
            .read_to_end(&mut bytes)
            .ok()?;
        let entry = Self::parse(&bytes);
        if entry.is_some() {
            // A cache that is read-only still serves.
            let _ = File::options()
                .append(true)
                .open(&path)
                .and_then(|file| file.set_modified(SystemTime::now()));
        } else {
            tracing::warn!(path = %path.display(), "dropping a corrupt cache entry");
            self.remove(url);
        }
        entry
    }

    fn parse(bytes: &[u8]) -> Option<Entry> {
        let (sum, rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
        let line =
            rest.iter().position(|&byte| byte == b'\n').filter(|_| *sum == checksum(rest))?;
        Some(Entry {
            freshness: serde_json::from_slice(&rest[..line]).ok()?,
            body: rest[line + 1..].to_vec(),
        })
    }

    pub fn remove(&self, url: &str) {
        // Another process may have removed it first.
        let _ = fs::remove_file(self.path(url));
    }

    /// A full or unwritable disk costs a download next time, and nothing now.
    pub fn put(&self, url: &str, freshness: &Freshness, body: &[u8]) {
        if let Err(cause) = self.write(url, freshness, body) {
            tracing::warn!(folder = %self.folder.display(), %cause, "cannot write to the tile cache");
        }
    }

    fn write(&self, url: &str, freshness: &Freshness, body: &[u8]) -> io::Result<()> {
        static WRITES: AtomicU64 = AtomicU64::new(0);
        let content = [&serde_json::to_vec(freshness)?, &b"\n"[..], body].concat();
        let bytes = [MAGIC, &checksum(&content)[..], &content].concat();
        let path = self.path(url);
        let partial = path.with_extension(format!(
            "{}-{}.part",
            std::process::id(),
            WRITES.fetch_add(1, Ordering::Relaxed)
        ));
        fs::create_dir_all(&self.folder)?;
        fs::write(&partial, &bytes).and_then(|()| fs::rename(&partial, &path)).inspect_err(
            |_| {
                let _ = fs::remove_file(&partial);
            },
        )?;
        let spend = |left: u64| left.checked_sub(bytes.len() as u64);
        if self.allowance.fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend).is_err() {
            self.allowance.store(self.capacity / 16, Ordering::Relaxed);
            self.trim()?;
        }
        Ok(())
    }

    /// Removes the least recently used entries, leaving room for the allowances of two writers.
    fn trim(&self) -> io::Result<()> {
        let mut entries = Vec::new();
        for file in fs::read_dir(&self.folder)?.flatten() {
            let (path, Ok(facts)) = (file.path(), file.metadata()) else { continue };
            let used = facts.modified()?;
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("tile") => entries.push((used, facts.len(), path)),
                Some("part") if used.elapsed().is_ok_and(|age| age > ABANDONED) => {
                    drop(fs::remove_file(path))
                }
                _ => {}
            }
        }
        entries.sort_unstable();
        let mut total: u64 = entries.iter().map(|entry| entry.1).sum();
        for (_, length, path) in entries {
            if total <= self.capacity - self.capacity / 8 {
                break;
            }
            let _ = fs::remove_file(path);
            total -= length;
        }
        Ok(())
    }
}
