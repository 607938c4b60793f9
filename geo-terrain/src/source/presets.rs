//! The public services that have a name.

use super::SourceOptions;
use super::open::{Layer, open};
use crate::Error;

async fn preset(
    name: &str,
    template: &str,
    credit: &str,
    max_zoom: u8,
    options: &SourceOptions,
) -> Result<Layer, Error> {
    let mut layer = open(template, options, max_zoom).await?.top;
    layer.info.max_zoom = layer.info.max_zoom.min(max_zoom);
    (layer.info.name, layer.info.credit) = (name.into(), credit.into());
    Ok(Layer { open_ended: false, ..layer })
}

pub(super) async fn aws(options: &SourceOptions) -> Result<Layer, Error> {
    let template = "https://s3.amazonaws.com/elevation-tiles-prod/terrarium/{z}/{x}/{y}.png";
    let credit = "Terrain Tiles: Mapzen, USGS, NOAA and others (github.com/tilezen/joerd)";
    let mut layer = preset("aws", template, credit, 15, options).await?;
    layer.manifest.encoding = Some("terrarium".into());
    Ok(layer)
}

pub(super) async fn usgs(options: &SourceOptions) -> Result<Layer, Error> {
    let template = "https://basemap.nationalmap.gov/arcgis/rest/services/USGSImageryOnly/MapServer/tile/{z}/{y}/{x}";
    preset("usgs", template, "USDA, USGS The National Map: Orthoimagery", 16, options).await
}

pub(super) async fn esri(options: &SourceOptions) -> Result<Layer, Error> {
    let keyed = options.api_key.as_ref().is_some_and(|key| !key.is_empty());
    let (host, token) = if keyed {
        ("ibasemaps-api.arcgis.com", "&token={key}")
    } else {
        ("server.arcgisonline.com", "")
    };
    // `blankTile=false` turns the grey placeholder into a 404.
    let path = "arcgis/rest/services/World_Imagery/MapServer/tile/{z}/{y}/{x}?blankTile=false";
    let credit =
        "Powered by Esri. Source: Esri, Vantor, Earthstar Geographics, and the GIS User Community";
    let mut layer =
        preset("esri", &format!("https://{host}/{path}{token}"), credit, 19, options).await?;
    layer.info.notice =
        (!keyed).then(|| "Esri's terms require an ArcGIS account, and no API key was given".into());
    // Its terms do not allow use offline beyond what its headers do.
    layer.endpoint.http.serve_stale = false;
    Ok(layer)
}
