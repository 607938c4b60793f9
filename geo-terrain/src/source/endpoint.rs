//! The URLs or paths of a source's tiles, and the reading of one.

use super::archive::Archive;
use super::manifest::Manifest;
use super::{SourceOptions, local, stored};
use crate::fetch::{self, files};
use crate::geodesy::EQUATORIAL_RADIUS;
use crate::jobs::TileFile;
use crate::net::url::{self, Parts, is_url};
use crate::net::{
    Address, ApiKey, Body, Client, DiskCache, Fetched, Format, Http, Outcome, Patience, Place,
};
use crate::task::sleep;
use crate::{Error, Limits, NetworkLog, TileId, Tiling};
use std::future::ready;
use std::time::Duration;
use web_time::Instant;

/// The only extensions that are shown: any other ending of a URL may be a key.
const TILE_EXTENSIONS: [&str; 5] = ["png", "webp", "jpg", "jpeg", "terrain"];

pub(super) struct Endpoint {
    /// With `{z}`, `{x}`, `{y}` or `{-y}`, or else `{bbox-epsg-3857}`, and `{key}`. Several URLs are mirrors; several paths are tried in turn.
    pub templates: Vec<Place>,
    /// The file that holds all tiles, and its name. The one template is then its URL or path.
    pub archive: Option<(Box<dyn Archive>, String)>,
    /// Whether `{y}` counts from the south.
    pub tms: bool,
    /// See [`Manifest::rows_from_above_pole`].
    pub rows_from_above_pole: bool,
    /// What `{z}` is greater than the zoom by.
    pub zoom_offset: i8,
    pub http: Http,
    pub limits: Limits,
    log: NetworkLog,
}

impl Endpoint {
    /// One with no tiles yet, which can read a manifest.
    pub fn new(options: &SourceOptions) -> Result<Self, Error> {
        let client = Client {
            limits: options.limits,
            accept: "*/*".into(),
            key: ApiKey::new(options.api_key.as_deref()),
            offline: options.offline,
            fetcher: fetch::choose(options)?,
        };
        Ok(Self {
            templates: Vec::new(),
            archive: None,
            tms: false,
            rows_from_above_pole: false,
            zoom_offset: 0,
            http: Http::new(client, options.timeout),
            limits: options.limits,
            log: options.log.clone(),
        })
    }

    pub fn key(&self) -> &ApiKey {
        &self.http.client.key
    }

    /// Checks a URL or path before its first use, and before any of it is shown. Only a URL needs the cache.
    pub fn prepare(&mut self, place: &str, options: &SourceOptions) -> Result<(), Error> {
        if !is_url(place) {
            return files::require("source");
        }
        url::check(place)?;
        self.http.secrets.learn_from(place);
        if place.contains("{key}") && self.key().escaped().is_none() {
            return Err(Error::invalid("api_key", format!("{} needs one", self.name_of(place))));
        }
        if self.http.client.fetcher.is_none() && !self.http.is_cut_off(place) {
            return Err(fetch::no_fetcher(&self.name_of(place)));
        }
        if let (None, Some(folder)) = (&self.http.cache, &options.cache_dir) {
            let cache = DiskCache::open(folder, options.cache_bytes)?;
            stored::seal_all(&cache, &self.http.secrets, &self.limits);
            self.http.cache = Some(cache);
        }
        Ok(())
    }

    /// What may be shown of a prepared URL, which is its scheme and host, or of a path that exists.
    pub fn name_of(&self, place: &str) -> String {
        let secrets = &self.http.secrets;
        match place.strip_prefix(url::BLOB_ROOT) {
            Some(path) => url::unescape(path.rsplit('/').next().unwrap_or_default()).into_owned(),
            None if is_url(place) => secrets.origin(place),
            None => secrets.hide(local::shown(place)),
        }
    }

    pub fn is_remote(&self) -> bool {
        is_url(&self.templates[0].text)
    }

    fn address(&self, template: &Place, tile: TileId) -> Address {
        let above = u32::from(self.rows_from_above_pole) << tile.zoom;
        let fill = |template: &str| {
            template
                .replace("{z}", &tile.zoom.saturating_add_signed(self.zoom_offset).to_string())
                .replace("{x}", &tile.x.to_string())
                .replace("{y}", &if self.tms { tile.tms_row() } else { above + tile.y }.to_string())
                .replace("{-y}", &tile.tms_row().to_string())
                .replace(local::BBOX, &mercator_box(tile))
        };
        let (text, place) = (&template.text, template.map(fill));
        if !is_url(text) {
            return Address::of_file(self.name_of(&place.text), place.text);
        }
        let numbers = fill(if text.contains("{-y}") { "{z}/{x}/{-y}" } else { "{z}/{x}/{y}" });
        let extension =
            Some(Parts::of(text).extension()).filter(|e| TILE_EXTENSIONS.contains(&&**e));
        let extension = extension.map(|extension| format!(".{extension}")).unwrap_or_default();
        self.key().address(&place, format!("{}/.../{numbers}{extension}", self.name_of(text)))
    }

    fn mirror(&self, tile: TileId) -> Address {
        self.address(&self.templates[(tile.x ^ tile.y) as usize % self.templates.len()], tile)
    }

    pub async fn load<F: Format>(
        &self,
        tile: TileId,
        format: &F,
        patience: &Patience,
    ) -> Result<Option<F::Value>, Error> {
        if tile.zoom.checked_add_signed(self.zoom_offset).is_none() {
            return Ok(None);
        }
        if let Some((archive, name)) = &self.archive {
            let Some(bytes) = archive.read(tile).await? else { return Ok(None) };
            let decoded = format.decode(bytes.into()).await;
            return decoded.map(Some).map_err(|fault| fault.at(&format!("tile {tile} of {name}")));
        }
        if self.is_remote() {
            return self.read(&self.mirror(tile), format, patience).await;
        }
        for template in &self.templates {
            if let Some(value) = self.read(&self.address(template, tile), format, patience).await? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    /// What a job needs to decode one of its tiles.
    pub fn file(&self, tile: TileId, tiling: Tiling, bytes: Body) -> TileFile {
        TileFile { tile, tiling, bytes, limits: self.limits }
    }

    pub async fn read_local_manifest(&self, path: &str) -> Result<Option<Manifest>, Error> {
        self.read_file(path, &|bytes: Body| ready(Manifest::parse(&bytes, &self.limits))).await
    }

    pub async fn read_file<F: Format>(
        &self,
        path: &str,
        format: &F,
    ) -> Result<Option<F::Value>, Error> {
        self.read(&Address::of_file(self.name_of(path), path.into()), format, &Patience::endless())
            .await
    }

    /// Reads and decodes one URL or file, and logs it. `None` if it does not exist.
    pub async fn read<F: Format>(
        &self,
        address: &Address,
        format: &F,
        patience: &Patience,
    ) -> Result<Option<F::Value>, Error> {
        let start = Instant::now();
        let result = if is_url(&address.url) {
            self.http.fetch(address, format, patience).await
        } else {
            self.fetch_file(address, format).await
        };
        let result = result.map_err(|fault| self.http.secrets.hide_in(fault));
        let (outcome, bytes) = match &result {
            Ok((_, outcome, bytes)) => (outcome.clone(), *bytes),
            Err(paused @ Error::Paused { .. }) => return Err(paused.clone()),
            Err(fault) => (Outcome::Failed(fault.to_string()), 0),
        };
        self.log.record(address.shown.clone(), outcome, bytes, start.elapsed());
        result.map(|(value, ..)| value)
    }

    async fn fetch_file<F: Format>(
        &self,
        Address { url: path, shown, range, .. }: &Address,
        format: &F,
    ) -> Result<Fetched<F::Value>, Error> {
        let Some(bytes) = files::read(path, range.as_ref(), shown, &self.limits)? else {
            return Ok((None, Outcome::Absent, 0));
        };
        let length = bytes.len();
        let value = format.decode(bytes.into()).await.map_err(|fault| fault.at(shown))?;
        Ok((Some(value), Outcome::Loaded, length))
    }

    /// Tries until the server answers or the time is up.
    pub async fn ping(&self, tile: TileId, within: Duration) -> Result<(), Error> {
        const PAUSE: Duration = Duration::from_millis(200);
        // An archive has answered when it was opened.
        if !self.is_remote() || self.archive.is_some() {
            return Ok(());
        }
        let (start, address) = (Instant::now(), self.mirror(tile));
        let mut tries = 1;
        loop {
            match self.http.ping(&address, within.saturating_sub(start.elapsed())).await {
                Err(Error::Paused { remaining, .. })
                    if start.elapsed() + remaining + PAUSE < within =>
                {
                    sleep(remaining).await
                }
                Err(Error::Transient { .. })
                    if tries < 4 && start.elapsed() + 2 * PAUSE < within =>
                {
                    tries += 1;
                    sleep(PAUSE).await
                }
                result => return result.map_err(|fault| self.http.secrets.hide_in(fault)),
            }
        }
    }

    pub fn is_cached(&self, tile: TileId) -> bool {
        self.http.is_cached(&self.mirror(tile))
    }

    pub fn key_was_refused(&self) -> bool {
        self.was_refused(&self.templates[0].text)
    }

    /// Whether `place` carries a key, and the server has answered nothing but 403.
    pub fn was_refused(&self, place: &str) -> bool {
        self.http.only_forbidden() && self.key().may_be_in(place)
    }

    /// Whether this is a folder whose rows are taken to count from the north.
    pub fn may_count_rows_wrongly(&self) -> bool {
        !self.is_remote()
            && self.archive.is_none()
            && !self.tms
            && !self.templates[0].text.contains("{-y}")
    }

    pub fn is_cut_off(&self) -> bool {
        self.is_remote() && self.http.is_cut_off(&self.templates[0].text)
    }
}

/// West, south, east and north in metres of EPSG:3857, as WMS takes them.
fn mercator_box(tile: TileId) -> String {
    let metres = |index: u32| {
        (f64::from(index) * tile.span() - 0.5) * std::f64::consts::TAU * EQUATORIAL_RADIUS
    };
    let row = tile.tms_row();
    format!("{},{},{},{}", metres(tile.x), metres(row), metres(tile.x + 1), metres(row + 1))
}
