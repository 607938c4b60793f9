//! The disk cache: one file a reply, under `v1/`. A change of format takes a new folder, and must still read this one.
//!
//! A file is `GEOT`, a little-endian CRC-32 of all that follows, one line of JSON, and the body.
//! Its name is a hash of the key-free URL. It is written under another name and renamed, so a
//! reader in any process sees a whole entry or none. Its modification time is its last use.
//!
//! The folder may hold other people's files. The cache touches one only if both its name and its first bytes are the cache's own.

use super::freshness::Freshness;
use super::{Body, Secrets};
use crate::Error;
use crate::crc::crc32;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

const VERSION_FOLDER: &str = "v1";
const MAGIC: &[u8; 4] = b"GEOT";
/// The most bytes before an entry's body.
const LONGEST_HEADER: u64 = 4096;
/// A half-written file as old as this was left by a process that died.
const ABANDONED: Duration = Duration::from_secs(600);
/// An empty file beside the folder. Entries last used before its modification time have been searched for keys.
const SEARCHED_MARKER: &str = "geo-terrain-v1.searched";
/// A cache of no more entries than this is searched whole each time, and needs no marker.
const FEW_ENTRIES: usize = 256;
/// How far a file system may round a modification time down.
const CLOCK_GRAIN: Duration = Duration::from_secs(2);

pub(crate) struct Entry {
    pub freshness: Freshness,
    pub body: Body,
}

/// What is to become of an entry that may hold a key.
pub(crate) enum Revision {
    Keep,
    Replace(Vec<u8>),
    Remove,
}

pub(crate) struct DiskCache {
    folder: PathBuf,
    capacity: u64,
    /// Bytes that may be written before the folder is measured again. Others write to it too.
    allowance: AtomicU64,
}

#[derive(PartialEq)]
enum Name {
    /// `HASH.tile`
    Entry,
    /// `HASH.PROCESS-COUNT.part`
    Partial,
}

impl Name {
    fn of(path: &Path) -> Option<Self> {
        let (hash, rest) = path.file_name()?.to_str()?.split_once('.')?;
        if hash.len() != 32 || !hash.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')) {
            return None;
        }
        if rest == "tile" {
            return Some(Self::Entry);
        }
        let (process, count) = rest.strip_suffix(".part")?.split_once('-')?;
        (process.parse::<u32>().is_ok() && count.parse::<u64>().is_ok()).then_some(Self::Partial)
    }
}

fn read_start(path: &Path, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(length).read_to_end(&mut bytes).map(|_| bytes)
}

/// For a file with one of the cache's names. A half-written one may have stopped before its first byte.
fn remove_if_own(path: &Path, name: Name) {
    let is_own =
        |start: Vec<u8>| start == MAGIC || name == Name::Partial && MAGIC.starts_with(&start);
    if read_start(path, MAGIC.len() as u64).is_ok_and(is_own) {
        // Another process may have removed it first.
        let _ = fs::remove_file(path);
    }
}

/// The line of JSON, and the body.
fn split(content: &[u8]) -> Option<(&[u8], &[u8])> {
    let line = content.iter().position(|&byte| byte == b'\n')?;
    Some((&content[..line], &content[line + 1..]))
}

impl DiskCache {
    pub fn open(folder: &Path, capacity: u64) -> Result<Self, Error> {
        crate::fetch::files::require("cache_dir")?;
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

    pub fn get(&self, url: &str, max_body: usize) -> Option<Entry> {
        let path = self.path(url);
        Self::read(&path, max_body).inspect(|_| Self::set_used(&path, SystemTime::now()))
    }

    /// A corrupt entry is removed, and reads as none. One that is too large stays, for a source with higher limits.
    fn read(path: &Path, max_body: usize) -> Option<Entry> {
        let limit = (max_body as u64).saturating_add(LONGEST_HEADER);
        fs::metadata(path).ok().filter(|facts| facts.is_file() && facts.len() <= limit)?;
        let entry = Self::parse(&read_start(path, limit).ok()?);
        if entry.is_none() {
            tracing::warn!(path = %path.display(), "dropping a corrupt cache entry");
            remove_if_own(path, Name::Entry);
        }
        entry
    }

    fn parse(bytes: &[u8]) -> Option<Entry> {
        let (sum, content) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
        let (line, body) = split(content).filter(|_| *sum == crc32(content).to_le_bytes())?;
        Some(Entry { freshness: serde_json::from_slice(line).ok()?, body: body.to_vec().into() })
    }

    fn set_used(path: &Path, time: SystemTime) {
        // A cache that is read-only still serves.
        let _ = File::options().append(true).open(path).and_then(|file| file.set_modified(time));
    }

    pub fn remove(&self, url: &str) {
        remove_if_own(&self.path(url), Name::Entry);
    }

    /// Moves an entry, if there is one and the cache may be written to.
    pub fn rename(&self, from: &str, to: &str) {
        let _ = fs::rename(self.path(from), self.path(to));
    }

    /// A full or unwritable disk costs a download next time, and nothing now.
    pub fn put(&self, url: &str, freshness: &Freshness, body: &[u8]) {
        if body.len() as u64 > self.target_size() {
            // It would push out all the others, and then itself.
            return self.remove(url);
        }
        let written = self.write(&self.path(url), freshness, body);
        if let Err(cause) = written.and_then(|length| self.make_room(length)) {
            tracing::warn!(folder = %self.folder.display(), %cause, "cannot write to the tile cache");
        }
    }

    /// Returns the file's length.
    fn write(&self, path: &Path, freshness: &Freshness, body: &[u8]) -> io::Result<u64> {
        static WRITES: AtomicU64 = AtomicU64::new(0);
        let content = [&serde_json::to_vec(freshness)?, &b"\n"[..], body].concat();
        let bytes = [MAGIC, &crc32(&content).to_le_bytes()[..], &content].concat();
        let partial = path.with_extension(format!(
            "{}-{}.part",
            std::process::id(),
            WRITES.fetch_add(1, Ordering::Relaxed)
        ));
        fs::create_dir_all(&self.folder)?;
        let written = File::create_new(&partial)?.write_all(&bytes);
        written.and_then(|()| fs::rename(&partial, path)).inspect_err(|_| {
            let _ = fs::remove_file(&partial);
        })?;
        Ok(bytes.len() as u64)
    }

    /// What the entries are trimmed to. It leaves room for the allowances of two writers.
    fn target_size(&self) -> u64 {
        self.capacity - self.capacity / 8
    }

    /// Removes the least recently used entries, once enough has been written for that to be due.
    fn make_room(&self, written: u64) -> io::Result<()> {
        let spend = |left: u64| left.checked_sub(written);
        if self.allowance.fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend).is_ok() {
            return Ok(());
        }
        self.allowance.store(self.capacity / 16, Ordering::Relaxed);
        let mut entries = self.entries()?;
        entries.sort_unstable();
        let mut total: u64 = entries.iter().map(|entry| entry.1).sum();
        for (_, length, path) in entries {
            if total <= self.target_size() {
                break;
            }
            remove_if_own(&path, Name::Entry);
            total -= length;
        }
        Ok(())
    }

    /// Each entry's last use, length and path. Abandoned half-written files are removed on the way.
    fn entries(&self) -> io::Result<Vec<(SystemTime, u64, PathBuf)>> {
        let mut entries = Vec::new();
        for file in fs::read_dir(&self.folder)?.flatten() {
            let path = file.path();
            let (Some(name), Ok(facts)) = (Name::of(&path), file.metadata()) else { continue };
            let used = facts.modified()?;
            match name {
                _ if !facts.is_file() => {}
                Name::Entry => entries.push((used, facts.len(), path)),
                Name::Partial if used.elapsed().is_ok_and(|age| age > ABANDONED) => {
                    remove_if_own(&path, name)
                }
                Name::Partial => {}
            }
        }
        Ok(entries)
    }

    /// Takes stored keys out of the entries, whichever source they are of. `revise` gets each body whose first
    /// bytes are `suspect`. Validators that hold one of `secrets` go too.
    pub fn remove_keys(
        &self,
        secrets: &Secrets,
        max_body: usize,
        suspect: impl Fn(&[u8]) -> bool,
        revise: impl Fn(&[u8]) -> Revision,
    ) {
        let (marker, start) = (self.folder.with_file_name(SEARCHED_MARKER), SystemTime::now());
        let own_marker = || fs::metadata(&marker).ok().filter(|facts| facts.len() == 0);
        let searched = own_marker().and_then(|facts| facts.modified().ok());
        let (entries, mut done) = (self.entries().unwrap_or_default(), true);
        for (used, _, path) in &entries {
            if searched.is_some_and(|searched| *used < searched && searched <= start) {
                continue;
            }
            let head = read_start(path, LONGEST_HEADER).unwrap_or_default();
            let Some((line, body)) =
                head.strip_prefix(MAGIC).and_then(|rest| split(rest.get(4..)?))
            else {
                continue;
            };
            let (in_header, in_body) = (secrets.appear_in(line), suspect(body));
            let entry = (in_header || in_body).then(|| Self::read(path, max_body)).flatten();
            let Some(Entry { freshness, body }) = entry else { continue };
            let rewrite = |freshness: Freshness, body: &[u8]| {
                self.write(path, &freshness, body).map(|_| Self::set_used(path, *used))
            };
            let outcome = match if in_body { revise(&body) } else { Revision::Keep } {
                Revision::Keep if in_header => rewrite(freshness.without(secrets), &body),
                Revision::Keep => Ok(()),
                Revision::Replace(body) => rewrite(freshness.without_validators(), &body),
                Revision::Remove => fs::remove_file(path),
            };
            if let Err(cause) = outcome {
                tracing::warn!(path = %path.display(), %cause, "cannot take keys out of a cache entry");
                done = false;
            }
        }
        if done && entries.len() > FEW_ENTRIES {
            let _ = File::create_new(&marker);
            own_marker().inspect(|_| Self::set_used(&marker, start - CLOCK_GRAIN));
        }
    }
}
