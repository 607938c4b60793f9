//! The URLs or paths of a source's tiles, and the reading of one.

use super::SourceOptions;
use crate::net::{Client, DiskCache, Fetched, Http, Outcome, Redactor, Trust};
use crate::{Error, Limits, NetworkLog, TileId};
use std::fs::File;
use std::io::ErrorKind;
use std::time::{Duration, Instant};

pub(super) fn is_url(place: &str) -> bool {
    place
        .split_once("://")
        .is_some_and(|(scheme, _)| matches!(&*scheme.to_ascii_lowercase(), "http" | "https"))
}

pub(super) struct Endpoint {
    /// With `{z}`, `{x}`, `{y}` or `{-y}`, and `{key}`. Several URLs are mirrors; several paths are tried in turn.
    pub templates: Vec<String>,
    /// Whether `{y}` counts from the south.
    pub tms: bool,
    pub http: Http,
    pub redactor: Redactor,
    limits: Limits,
    log: NetworkLog,
}

impl Endpoint {
    /// One with no tiles yet, which can read a manifest.
    pub fn new(options: &SourceOptions) -> Result<Self, Error> {
        let trust = Trust::new(options.root_certificates.as_deref())?;
        Ok(Self {
            templates: Vec::new(),
            tms: false,
            http: Http::new(Client::new(options.offline, options.limits, trust), options.timeout),
            redactor: Redactor::new(options.api_key.as_deref()),
            limits: options.limits,
            log: options.log.clone(),
        })
    }

    /// Checks a URL or path before its first use. Only a URL needs the cache.
    pub fn prepare(&mut self, place: &str, options: &SourceOptions) -> Result<(), Error> {
        if !is_url(place) {
            return Ok(());
        }
        let shown = self.redactor.redact(place);
        Http::parse(place, &shown)?;
        if place.contains("{key}") && self.redactor.key().is_none() {
            return Err(Error::invalid("api_key", format!("{shown} needs one")));
        }
        if let (None, Some(folder)) = (&self.http.cache, &options.cache_dir) {
            self.http.cache = Some(DiskCache::open(folder, options.cache_bytes)?);
        }
        Ok(())
    }

    pub fn is_remote(&self) -> bool {
        is_url(&self.templates[0])
    }

    fn place(&self, template: &str, tile: TileId) -> String {
        template
            .replace("{z}", &tile.zoom.to_string())
            .replace("{x}", &tile.x.to_string())
            .replace("{y}", &if self.tms { tile.tms_row() } else { tile.y }.to_string())
            .replace("{-y}", &tile.tms_row().to_string())
    }

    fn mirror(&self, tile: TileId) -> String {
        self.place(&self.templates[(tile.x ^ tile.y) as usize % self.templates.len()], tile)
    }

    pub fn load<T>(
        &self,
        tile: TileId,
        decode: &dyn Fn(&[u8]) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        if self.is_remote() {
            return self.read(&self.mirror(tile), decode);
        }
        let mut found =
            self.templates.iter().map(|template| self.read(&self.place(template, tile), decode));
        found.find_map(Result::transpose).transpose()
    }

    /// Reads and decodes one URL or file, and logs it. `None` if it does not exist.
    pub fn read<T>(
        &self,
        place: &str,
        decode: &dyn Fn(&[u8]) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        let (start, address) = (Instant::now(), self.redactor.address(place));
        let result = if is_url(place) {
            self.http.fetch(&address, decode)
        } else {
            self.read_file(place, &address.shown, decode)
        };
        let (outcome, bytes) = match &result {
            Ok((_, outcome, bytes)) => (outcome.clone(), *bytes),
            Err(paused @ Error::Paused { .. }) => return Err(paused.clone()),
            Err(fault) => (Outcome::Failed(fault.to_string()), 0),
        };
        self.log.record(address.shown, outcome, bytes, start.elapsed());
        result.map(|(value, ..)| value)
    }

    fn read_file<T>(
        &self,
        path: &str,
        shown: &str,
        decode: &dyn Fn(&[u8]) -> Result<T, Error>,
    ) -> Result<Fetched<T>, Error> {
        let file = match File::open(path) {
            Err(fault) if fault.kind() == ErrorKind::NotFound => {
                return Ok((None, Outcome::Absent, 0));
            }
            file => file.map_err(|fault| Error::unreadable(shown, fault))?,
        };
        let length = file.metadata().ok().map(|facts| facts.len());
        let bytes =
            self.limits.read(shown, file, length, |fault| Error::unreadable(shown, fault))?;
        Ok((Some(decode(&bytes).map_err(|fault| fault.at(shown))?), Outcome::Loaded, bytes.len()))
    }

    /// Tries until the server answers or the time is up.
    pub fn ping(&self, tile: TileId, within: Duration) -> Result<(), Error> {
        const PAUSE: Duration = Duration::from_millis(200);
        if !self.is_remote() {
            return Ok(());
        }
        let (start, address) = (Instant::now(), self.redactor.address(&self.mirror(tile)));
        let mut tries = 1;
        loop {
            match self.http.ping(
                &address.url,
                &address.shown,
                within.saturating_sub(start.elapsed()),
            ) {
                Err(Error::Paused { remaining, .. })
                    if start.elapsed() + remaining + PAUSE < within =>
                {
                    std::thread::sleep(remaining)
                }
                Err(Error::Transient { .. })
                    if tries < 4 && start.elapsed() + 2 * PAUSE < within =>
                {
                    tries += 1;
                    std::thread::sleep(PAUSE)
                }
                result => return result,
            }
        }
    }

    pub fn is_cached(&self, tile: TileId) -> bool {
        self.http.is_cached(&self.redactor.address(&self.mirror(tile)).identity)
    }

    pub fn key_was_refused(&self) -> bool {
        self.was_refused(&self.templates[0])
    }

    /// Whether `place` carries a key, and the server has answered nothing but 403.
    pub fn was_refused(&self, place: &str) -> bool {
        self.http.only_forbidden() && Redactor::hid_something(&self.redactor.address(place).shown)
    }

    pub fn is_cut_off(&self) -> bool {
        self.is_remote() && self.http.is_cut_off(&self.templates[0])
    }
}
