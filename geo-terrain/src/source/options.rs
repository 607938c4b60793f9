//! Settings for opening a source.

use crate::jobs::Runner;
use crate::{Datum, Encoding, Fetcher, JobRunner, Limits, NetworkLog, Retry};
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// Where a heightmap or a picture lies that does not say so itself. North is at its top.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The longitude of its middle.
    pub lon: f64,
    /// The latitude of its middle.
    pub lat: f64,
    /// Metres from its western edge to its eastern. A heightmap's outer samples lie on its edges.
    pub width: f64,
    /// Metres from its northern edge to its southern. Default: what makes its pixels square.
    pub length: Option<f64>,
}

impl Placement {
    /// With square pixels.
    pub fn new(lon: f64, lat: f64, width: f64) -> Self {
        Self { lon, lat, width, length: None }
    }
}

/// How a source is opened and read.
#[derive(Clone)]
#[non_exhaustive]
pub struct SourceOptions {
    /// Contact no host but loopback. A tile that the cache lacks is then absent.
    pub offline: bool,
    /// The folder of the disk cache, which sources and processes may share. Default: no cache.
    pub cache_dir: Option<PathBuf>,
    /// The cap on that folder's size. Default: 1 GiB.
    pub cache_bytes: u64,
    /// The key for `esri`, and for `{key}` in a URL.
    pub api_key: Option<String>,
    /// The text of a PEM file whose certificates HTTPS trusts beside the system's and Mozilla's, for a private server.
    /// It is an error together with `fetcher`.
    pub root_certificates: Option<String>,
    /// How rasters spell heights. Default: as the TileJSON says, else as the pixels show.
    pub encoding: Option<Encoding>,
    /// What heights are measured from. Default: as a GeoTIFF says, the ellipsoid for quantized meshes, else sea level.
    pub datum: Option<Datum>,
    /// The coordinate system of a raster that names none, or none that is known: `EPSG:32612`, WKT or a PROJ string.
    pub crs: Option<String>,
    /// Where a raster lies that does not say.
    pub placement: Option<Placement>,
    /// The metres that black and white stand for in a PNG or raw heightmap; in one of floats, 0 and 1.
    /// Default: with a world file, its numbers are heights.
    pub height_range: Option<[f64; 2]>,
    /// Metres in the unit of a raster's heights, if it names none. Default: 1.
    pub height_unit: Option<f64>,
    /// The number that stands for no data in a raster that declares none, such as the 0 of a black collar.
    pub no_data: Option<f64>,
    /// The finest zoom to ask for. Default: as the source says; for a bare URL, 15 for heights and 19 for imagery.
    pub max_zoom: Option<u8>,
    /// How long one request may take. Default: 10 s.
    pub timeout: Duration,
    /// What happens after a passing fault.
    pub retry: Retry,
    /// How large a tile may be.
    pub limits: Limits,
    /// Where requests are recorded.
    pub log: NetworkLog,
    /// The longitude and latitude 30 m behind the edge of the drop in a `generated` source. Default: Mather Point.
    pub generated_at: (f64, f64),
    /// Its seed.
    pub generated_seed: u64,
    /// Who sends the HTTP requests. Default: the crate's own client, if it has the `http` feature.
    pub fetcher: Option<Arc<dyn Fetcher>>,
    /// Who decodes and meshes. Default: the crate's own threads or, without them, `update` and `poll`.
    pub job_runner: Option<Arc<dyn JobRunner>>,
}

// The crate catches the panics of a fetcher and of a runner itself.
impl UnwindSafe for SourceOptions {}
impl RefUnwindSafe for SourceOptions {}

impl SourceOptions {
    pub(crate) fn runner(&self) -> Runner {
        Runner(self.job_runner.clone())
    }
}

impl Default for SourceOptions {
    fn default() -> Self {
        Self {
            offline: false,
            cache_dir: None,
            cache_bytes: 1 << 30,
            api_key: None,
            root_certificates: None,
            encoding: None,
            datum: None,
            crs: None,
            placement: None,
            height_range: None,
            height_unit: None,
            no_data: None,
            max_zoom: None,
            timeout: Duration::from_secs(10),
            retry: Retry::default(),
            limits: Limits::default(),
            log: NetworkLog::default(),
            generated_at: (-112.1071, 36.0608),
            generated_seed: 0,
            fetcher: None,
            job_runner: None,
        }
    }
}

/// Leaves the key out.
impl fmt::Debug for SourceOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SourceOptions")
            .field("offline", &self.offline)
            .field("cache_dir", &self.cache_dir)
            .field("has_api_key", &self.api_key.is_some())
            .field("encoding", &self.encoding)
            .finish_non_exhaustive()
    }
}
