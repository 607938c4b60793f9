//! Coordinate systems, and the way between each and WGS84.

use crate::Datum;
use glam::DVec2;
use proj_core::{
    AreaOfInterest, AxisOrder, Coord, CoordinateOperation, CrsDef, DatumToWgs84, GeographicCrsDef,
    LinearUnit, OperationDomain, OperationMethod, ProjectedCrsDef, SelectionOptions, Transform,
    VerticalCrsDef, lookup_epsg, lookup_vertical_epsg,
};

const WGS84: u32 = 4326;

/// Where ESRI's WKT differs from the standard's, and the parser knows only that.
const ESRI_NAMES: [(&str, &str); 9] = [
    ("Albers", "Albers_Equal_Area"),
    ("Gauss_Kruger", "Transverse_Mercator"),
    ("Hotine_Oblique_Mercator_Azimuth_Center", "Hotine_Oblique_Mercator_Variant_B"),
    ("Hotine_Oblique_Mercator_Azimuth_Natural_Origin", "Hotine_Oblique_Mercator_Variant_A"),
    ("Rectified_Skew_Orthomorphic_Center", "Hotine_Oblique_Mercator_Variant_B"),
    ("Rectified_Skew_Orthomorphic_Natural_Origin", "Hotine_Oblique_Mercator_Variant_A"),
    ("Stereographic_North_Pole", "Polar_Stereographic"),
    ("Stereographic_South_Pole", "Polar_Stereographic"),
    ("XY_Plane_Rotation", "Rectified_Grid_Angle"),
];

/// The registry leaves out prime meridians. For a geographic system that has one, this gives its longitude, and the system
/// that is the same but for counting from Greenwich.
fn prime_meridian(code: u32) -> Result<Option<(f64, u32)>, String> {
    const FERRO: f64 = -17.0 - 2.0 / 3.0;
    Ok(Some(match code {
        4803 => (-9.131_906_111, 4207),
        4805 => (FERRO, 4312),
        4806 => (12.452_333_333, 4265),
        4807 => (2.337_229_167, 4275),
        4817 => (10.722_916_667, 4273),
        4818 => (FERRO, 4156),
        4801..=4821 | 4901..=4904 | 5229 | 8042 | 8043 => {
            return Err("its prime meridian is not Greenwich".into());
        }
        _ => return Ok(None),
    }))
}

/// A system as a file states it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Definition {
    /// An EPSG code, WKT or a PROJ string.
    pub text: String,
    /// The code of the geographic system under the projection, in place of the text's.
    pub base: Option<u32>,
    /// Metres in a unit of easting and northing, in place of the text's.
    pub unit: Option<f64>,
}

impl Definition {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    fn parse(&self) -> Result<CrsDef, String> {
        // ESRI's WKT puts a vertical system after the horizontal one, with nothing around the two.
        let text = self.text.split(",VERTCS[").next().unwrap_or_default().to_owned();
        let rename = |text: String, (esri, standard): (&str, &str)| {
            text.replace(&format!("[\"{esri}\""), &format!("[\"{standard}\""))
        };
        let is_polar = text.contains("th_Pole\"]");
        let text = ESRI_NAMES
            .into_iter()
            .chain(is_polar.then_some(("Standard_Parallel_1", "Standard_Parallel")))
            .fold(text, rename);
        let stated = proj_wkt::parse_crs(&text).map_err(|cause| cause.to_string())?;
        let Some(projected) = stated.as_projected() else { return Ok(stated) };
        let is_other = |&unit: &f64| (unit / projected.linear_unit_to_meter() - 1.0).abs() > 1e-9;
        let (unit, own_base) = (self.unit.filter(is_other), projected.base_geographic_crs_epsg());
        let datum = match self.base {
            Some(code) => {
                lookup_epsg(code).ok_or(format!("EPSG:{code} is not known"))?.datum().clone()
            }
            None if unit.is_none() => return Ok(stated),
            None => projected.datum().clone(),
        };
        let unit = unit.map_or(Ok(projected.linear_unit()), LinearUnit::from_meters_per_unit);
        let (base, unit) =
            (self.base.unwrap_or(own_base), unit.map_err(|cause| cause.to_string())?);
        Ok(CrsDef::Projected(ProjectedCrsDef::new_with_base_geographic_crs(
            0,
            base,
            datum,
            projected.method(),
            unit,
            "",
        )))
    }

    fn esri_vertical(&self) -> Option<Vertical> {
        let (_, vertical) = self.text.split_once(",VERTCS[")?;
        let unit =
            vertical.rsplit_once("UNIT[")?.1.split([',', ']']).nth(1)?.trim().parse().ok()?;
        Some(Vertical {
            unit,
            datum: if vertical.contains("VDATUM[") { Datum::SeaLevel } else { Datum::Ellipsoid },
        })
    }
}

/// What a system says of heights.
#[derive(Clone, Copy)]
pub(super) struct Vertical {
    /// In metres.
    pub unit: f64,
    pub datum: Datum,
}

impl Vertical {
    fn of(crs: &VerticalCrsDef) -> Self {
        let datum =
            if crs.kind().is_ellipsoidal_height() { Datum::Ellipsoid } else { Datum::SeaLevel };
        Self { unit: crs.linear_unit_to_meter(), datum }
    }

    /// For the code of a vertical system, or of a geographic one with heights.
    pub fn of_code(code: u32) -> Option<Self> {
        let vertical =
            lookup_vertical_epsg(code).or_else(|| lookup_epsg(code)?.vertical_crs().cloned());
        vertical.as_ref().map(Self::of)
    }
}

/// A transformation and its inverse.
struct Pair {
    forward: Transform,
    back: Transform,
}

impl Pair {
    fn new(from: &CrsDef, to: &CrsDef, options: SelectionOptions) -> Result<Self, String> {
        let forward = Transform::from_crs_defs_with_selection_options(from, to, options)
            .map_err(|cause| cause.to_string())?;
        Ok(Self { back: forward.inverse().map_err(|cause| cause.to_string())?, forward })
    }

    /// With this way between their datums, and none from the registry.
    fn by(from: &CrsDef, to: &CrsDef, method: OperationMethod) -> Result<Self, String> {
        let operation = CoordinateOperation {
            id: None,
            name: String::new(),
            source_crs_epsg: from.base_geographic_crs_epsg(),
            target_crs_epsg: to.base_geographic_crs_epsg(),
            source_datum_epsg: None,
            target_datum_epsg: None,
            accuracy: None,
            areas_of_use: Default::default(),
            deprecated: false,
            preferred: true,
            approximate: false,
            superseded: false,
            domain: OperationDomain::HorizontalOnly,
            method,
        };
        Self::new(from, to, SelectionOptions::new().with_coordinate_operation(operation))
    }

    /// The best shift from a geographic system to WGS84 at a place, if any is known.
    fn shift(from: &CrsDef, place: DVec2) -> Option<Self> {
        let wgs84 = lookup_epsg(WGS84)?;
        if from.datum().declares_shift() {
            let source_to_wgs84 = from.datum().to_wgs84().clone();
            return Self::by(
                from,
                &wgs84,
                OperationMethod::DatumShift {
                    source_to_wgs84,
                    target_to_wgs84: DatumToWgs84::Identity,
                },
            )
            .ok();
        }
        // A few of the registry's shifts have their rotations in the wrong unit, and do not even come back to where they began.
        let is_sound = |pair: &Self| {
            let there = convert(&pair.forward, place);
            there.distance(place) < 0.05 && convert(&pair.back, there).distance(place) < 1e-5
        };
        let area = AreaOfInterest::geographic_point(Coord::new(place.x, place.y));
        [SelectionOptions::new().with_area_of_interest(area), SelectionOptions::new()]
            .into_iter()
            .find_map(|options| {
                let candidates = proj_core::operation_candidates_between_with_selection_options(
                    from, &wgs84, &options,
                )
                .ok()?;
                let each = candidates.into_iter().filter_map(|candidate| {
                    Some(SelectionOptions::new().with_operation(candidate.id?))
                });
                [options]
                    .into_iter()
                    .chain(each)
                    .find_map(|options| Self::new(from, &wgs84, options).ok().filter(is_sound))
            })
    }
}

/// Its coordinates are easting and northing, or longitude and latitude, in that order.
pub(super) struct Crs {
    /// To the longitudes and latitudes of its own datum.
    projection: Option<Pair>,
    /// Added to those.
    meridian: DVec2,
    /// From those to WGS84's.
    shift: Option<Pair>,
    pub is_geographic: bool,
    pub is_in_feet: bool,
    pub vertical: Option<Vertical>,
    /// Whether it is an old datum, and no shift to WGS84 is known.
    pub lacks_shift: bool,
}

impl Crs {
    /// Of several datum shifts, it takes the best at the point `near`.
    pub fn new(definition: &Definition, near: DVec2) -> Result<Self, String> {
        let stated = definition.parse()?;
        let vertical =
            stated.vertical_crs().map(Vertical::of).or_else(|| definition.esri_vertical());
        let crs = stated
            .horizontal_crs()
            .ok_or("it is geocentric")?
            .with_axis_order(AxisOrder::EastNorth);
        let (code, is_geographic) =
            (crs.base_geographic_crs_epsg().unwrap_or(0), crs.is_geographic());
        let own = CrsDef::Geographic(GeographicCrsDef::new(code, crs.datum().clone(), ""));
        let projection = (!is_geographic)
            .then(|| Pair::by(&crs, &own, OperationMethod::Identity))
            .transpose()?;
        let (meridian, base) = match prime_meridian(code)? {
            Some(_) if is_geographic => return Err("its prime meridian is not Greenwich".into()),
            Some((meridian, twin)) => (DVec2::X * meridian, lookup_epsg(twin).unwrap_or(own)),
            None => (DVec2::ZERO, own),
        };
        let place =
            unwind(projection.as_ref().map_or(near, |it| convert(&it.forward, near)) + meridian);
        let shift =
            Some(code).filter(|&code| code != WGS84).and_then(|_| Pair::shift(&base, place));
        // Every datum on WGS84's ellipsoid, or on GRS80, is within a metre or two of it.
        let is_modern =
            (crs.datum().ellipsoid().semi_major_axis() - crate::geodesy::EQUATORIAL_RADIUS).abs()
                < 0.5;
        let is_in_feet =
            crs.as_projected().is_some_and(|it| (it.linear_unit_to_meter() - 0.3048).abs() < 0.001);
        Ok(Self {
            lacks_shift: shift.is_none() && !is_modern,
            projection,
            meridian,
            shift,
            is_geographic,
            is_in_feet,
            vertical,
        })
    }

    /// Keeps a longitude's whole turns.
    fn shifted(&self, lon_lat: DVec2, way: fn(&Pair) -> &Transform) -> DVec2 {
        let wrapped = unwind(lon_lat);
        self.shift
            .as_ref()
            .map_or(lon_lat, |shift| lon_lat + unwind(convert(way(shift), wrapped) - wrapped))
    }

    /// NaN where the system does not reach. A geographic one keeps a longitude's whole turns.
    pub fn project(&self, lon_lat: DVec2) -> DVec2 {
        let own = self.shifted(lon_lat, |shift| &shift.back) - self.meridian;
        self.projection.as_ref().map_or(own, |projection| convert(&projection.back, unwind(own)))
    }

    /// The longitude and latitude, or NaN.
    pub fn unproject(&self, point: DVec2) -> DVec2 {
        let own = match &self.projection {
            Some(projection) => convert(&projection.forward, point) + self.meridian,
            // A sheet's outer pixels may reach past a pole.
            None if point.y.abs() < 91.0 => point.with_y(point.y.clamp(-90.0, 90.0)),
            None => DVec2::NAN,
        };
        self.shifted(own, |shift| &shift.forward)
    }
}

/// The place with its longitude within ±180°.
fn unwind(lon_lat: DVec2) -> DVec2 {
    lon_lat - DVec2::X * (lon_lat.x / 360.0).round_ties_even() * 360.0
}

fn convert(transform: &Transform, point: DVec2) -> DVec2 {
    transform.convert(<(f64, f64)>::from(point)).map_or(DVec2::NAN, DVec2::from)
}
