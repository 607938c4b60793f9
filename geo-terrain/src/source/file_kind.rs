//! What a file is, from its first bytes and its name.

use crate::Error;

/// How many of a file's first bytes tell its kind.
pub(crate) const SIGNATURE_BYTES: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FileKind {
    Tiff,
    Hgt,
    AsciiGrid,
    /// PNG, JPEG or WebP.
    Image,
    Raw,
    Zip,
    Gzip,
    PmTiles,
    MbTiles,
    /// One that is not read: what it is, and what to do.
    Foreign(&'static str, &'static str),
}

const CONVERT: &str = "convert it to a GeoTIFF, as with `gdal_translate -of COG IN OUT.tif`";
const GRID: &str =
    "make a grid of heights from it, as with PDAL or QGIS, and save that as a GeoTIFF";
const UNPACK: &str = "unpack it, and open what is in it";

/// With its signatures and its extensions.
type Entry = (FileKind, &'static [&'static [u8]], &'static [&'static str]);

const KINDS: [Entry; 24] = [
    (FileKind::Tiff, &[b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"], &["tif", "tiff", "geotiff", "cog"]),
    (FileKind::Hgt, &[], &["hgt"]),
    (FileKind::AsciiGrid, &[b"ncols", b"NCOLS", b"nrows", b"NROWS"], &["asc"]),
    (FileKind::Image, &[b"\x89PNG", b"\xff\xd8\xff"], &["png", "jpg", "jpeg", "webp"]),
    (FileKind::Raw, &[], &["raw", "r16", "r32"]),
    (FileKind::Zip, &[b"PK\x03\x04"], &["zip"]),
    (FileKind::PmTiles, &[b"PMTiles", b"PM\x02\0"], &["pmtiles"]),
    (FileKind::Foreign("a GeoPackage", CONVERT), &[], &["gpkg"]),
    (FileKind::MbTiles, &[b"SQLite format 3"], &["mbtiles"]),
    (FileKind::Foreign("a LAS point cloud", GRID), &[b"LASF"], &["las", "laz"]),
    (FileKind::Foreign("a list of points", GRID), &[], &["xyz", "csv"]),
    (FileKind::Foreign("a shapefile", GRID), &[], &["shp"]),
    (
        FileKind::Foreign("a netCDF or HDF file", CONVERT),
        &[b"CDF\x01", b"CDF\x02", b"\x89HDF"],
        &["nc"],
    ),
    (FileKind::Foreign("a JPEG 2000 image", CONVERT), &[b"\0\0\0\x0cjP  "], &["jp2"]),
    (FileKind::Foreign("an ECW or MrSID image", CONVERT), &[], &["ecw", "sid"]),
    (FileKind::Foreign("an ERDAS Imagine file", CONVERT), &[b"EHFA_HEADER_TAG"], &["img"]),
    (FileKind::Foreign("a DTED cell", CONVERT), &[b"UHL1"], &["dt0", "dt1", "dt2"]),
    (FileKind::Foreign("a USGS DEM", CONVERT), &[], &["dem"]),
    (FileKind::Foreign("an ESRI binary grid", CONVERT), &[], &["adf", "bil", "flt"]),
    (
        FileKind::Foreign("an OpenEXR image", "save it as a 16-bit PNG, or as .r32"),
        &[b"\x76\x2f\x31\x01"],
        &["exr"],
    ),
    (
        FileKind::Foreign("a GDAL VRT", "open the folder of the files that it lists"),
        &[b"<VRTDataset"],
        &["vrt"],
    ),
    (
        FileKind::Foreign("a note on another file", "open that file"),
        &[],
        &["prj", "tfw", "pgw", "jgw", "wld"],
    ),
    (FileKind::Foreign("a 7z or RAR archive", UNPACK), &[b"7z\xbc\xaf", b"Rar!"], &["7z", "rar"]),
    (FileKind::Foreign("a tar archive", UNPACK), &[], &["tar", "tgz"]),
];

impl FileKind {
    /// `None` for what may be a manifest, gzipped or not.
    pub fn of_name(name: &str) -> Option<Self> {
        let (stem, extension) = name.rsplit_once('.')?;
        let extension = extension.to_ascii_lowercase();
        if extension == "gz" {
            return Self::of_name(stem).map(|_| Self::Gzip);
        }
        KINDS
            .iter()
            .find(|(_, _, extensions)| extensions.contains(&&*extension))
            .map(|entry| entry.0)
    }

    pub fn of(name: &str, start: &[u8]) -> Option<Self> {
        let signed = |signatures: &[&[u8]]| signatures.iter().any(|it| start.starts_with(it));
        let by_content = KINDS.iter().find(|entry| signed(entry.1)).map(|entry| entry.0);
        match (by_content, Self::of_name(name)) {
            (Some(Self::MbTiles), Some(package @ Self::Foreign(..))) => Some(package),
            // These have no header, so their first heights may spell anything.
            (_, Some(bare @ Self::Raw)) => Some(bare),
            (None, Some(Self::Hgt | Self::AsciiGrid | Self::Tiff))
                if signed(&[b"\x1f\x8b\x08"]) =>
            {
                Some(Self::Gzip)
            }
            // A server or a browser may have inflated it on the way.
            (None, Some(Self::Gzip)) if !signed(&[b"\x1f\x8b"]) => {
                Self::of_name(name.rsplit_once('.')?.0)
            }
            (by_content, by_name) => by_content.or(by_name),
        }
    }

    /// The error for a file that is not read, at least where it is.
    pub fn refusal(self, shown: &str) -> Error {
        let (what, advice) = match self {
            Self::Foreign(what, advice) => (what, advice),
            Self::PmTiles => ("a packed PMTiles archive", UNPACK),
            Self::MbTiles => ("a packed MBTiles archive", UNPACK),
            _ => ("packed too many times over", UNPACK),
        };
        Error::unreadable(shown, format!("it is {what}, which is not read; {advice}"))
    }
}
