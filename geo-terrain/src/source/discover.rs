//! Finds the manifest that a path or a URL stands for, and makes its references absolute.

use super::endpoint::Endpoint;
use super::manifest::{Manifest, WHAT};
use super::stored::RemoteManifest;
use super::{SourceOptions, folder, local, numbering, seams, tile_map, viewer};
use crate::Error;
use crate::net::url::{self, Parts, is_url};
use crate::net::{Address, Patience, Place, Seal, exposes_key};
use std::path::Path;
use std::sync::OnceLock;

const TILEJSON_NAME: &str = "tiles.json";
const LAYER_NAME: &str = "layer.json";
/// The manifests that a folder on a server is searched for, in order.
const NAMES: [&str; 4] = [TILEJSON_NAME, LAYER_NAME, tile_map::FILE_NAME, viewer::FILE_NAMES[0]];
/// A manifest is fetched while the caller waits, so a dead server is reported soon.
const MANIFEST_ATTEMPTS: u32 = 6;

pub(super) struct Found {
    pub manifest: Manifest,
    pub templates: Vec<Place>,
    pub parent: Option<Place>,
}

impl Found {
    /// For a manifest whose templates are absolute already.
    fn as_it_is(manifest: Manifest) -> Self {
        Self {
            templates: manifest.templates.iter().map(Place::new).collect(),
            manifest,
            parent: None,
        }
    }

    fn resolved(
        manifest: Manifest,
        resolve: impl Fn(&str) -> Result<Place, Error>,
    ) -> Result<Self, Error> {
        Ok(Self {
            templates: manifest.templates.iter().map(|t| resolve(t)).collect::<Result<_, _>>()?,
            parent: manifest.parent.as_deref().map(resolve).transpose()?,
            manifest,
        })
    }
}

/// The search for one source's manifests.
pub(super) struct Search<'a> {
    pub options: &'a SourceOptions,
    /// What the first URL holds. The user wrote that one, and servers the others.
    seal: OnceLock<Seal>,
    patience: Patience,
}

impl<'a> Search<'a> {
    pub fn new(options: &'a SourceOptions) -> Self {
        let patience = Patience::new(options.retry.outlasting(options.timeout).patience);
        Self { options, seal: OnceLock::new(), patience }
    }

    fn seal(&self, endpoint: &Endpoint, url: &Place) -> &Seal {
        self.seal.get_or_init(|| Seal::new(&url.text, endpoint.key()))
    }

    /// A parent is always a `layer.json` or its folder.
    pub async fn find(
        &self,
        endpoint: &Endpoint,
        place: &Place,
        is_parent: bool,
    ) -> Result<Found, Error> {
        let text = &*place.text;
        match local::first_placeholder(text).filter(|_| !is_parent) {
            Some(_) => from_template(endpoint, text).await,
            None if is_url(text) => self.on_server(endpoint, place, is_parent).await,
            None => on_disk(endpoint, text).await,
        }
    }

    async fn on_server(
        &self,
        endpoint: &Endpoint,
        place: &Place,
        is_parent: bool,
    ) -> Result<Found, Error> {
        let (parts, name) = (Parts::of(&place.text), endpoint.name_of(&place.text));
        let mut candidates = Vec::new();
        if !matches!(&*parts.extension(), "json" | "xml" | "html") {
            for file in if is_parent { &[LAYER_NAME][..] } else { &NAMES } {
                let url = place.map(|folder| url::inside(folder, file));
                candidates.push((url, format!("{name}/.../{file}")));
            }
        }
        if parts.path.len() > 1 && !parts.path.ends_with('/') {
            // Any other name may be a key.
            let file = NAMES.into_iter().find(|file| parts.path.ends_with(&format!("/{file}")));
            let shown = format!("{name}/.../{}", file.unwrap_or("(manifest)"));
            candidates.push((place.map(|url| Parts::of(url).join()), shown));
        }
        let mut outage = None;
        for (own, shown) in candidates {
            // A server that fails to say which manifests it has leaves those in the cache.
            let is_page = Parts::of(&own.text).extension() == "html";
            let address = Address { is_page, ..endpoint.key().address(&own, shown.clone()) };
            if outage.is_some() && !endpoint.http.is_cached(&address) {
                continue;
            }
            let manifest = match self.fetch(endpoint, &own, &address).await {
                Ok(Some(manifest)) => manifest,
                Ok(None) => continue,
                Err(fault) if fault.is_passing() => {
                    outage.get_or_insert(fault);
                    continue;
                }
                Err(fault) => return Err(fault),
            };
            // A Tile Map Service describes a map at the URL of its folder.
            let is_folder =
                manifest.tile_map.is_some() && Parts::of(&own.text).extension() != "xml";
            let base = if is_folder { own.map(|own| url::inside(own, "")) } else { own };
            return Found::resolved(manifest, |reference| {
                self.follow(endpoint, &base, reference, &shown)
            });
        }
        outage.map_or(Ok(()), Err)?;
        Err(match () {
            _ if endpoint.http.is_cut_off(&place.text) => {
                Error::unreadable(name, "offline, and not in the cache")
            }
            _ if endpoint.was_refused(&place.text) => {
                Error::KeyRejected { what: name, status: 403 }
            }
            _ => Error::unreadable(
                name,
                "no TileJSON, layer.json or tilemapresource.xml is at that URL; a template needs {z}, {x} and {y}",
            ),
        })
    }

    async fn fetch(
        &self,
        endpoint: &Endpoint,
        url: &Place,
        address: &Address,
    ) -> Result<Option<Manifest>, Error> {
        let (secrets, limits) = (&endpoint.http.secrets, &endpoint.limits);
        let format =
            RemoteManifest { url: &url.text, seal: self.seal(endpoint, url), secrets, limits };
        let mut retry = self.options.retry;
        retry.attempts = retry.attempts.min(MANIFEST_ATTEMPTS);
        retry.run(&self.patience, || endpoint.read(address, &format, &self.patience)).await
    }

    /// Where a reference in the manifest at `base` leads, if it is safe to go there.
    fn follow(
        &self,
        endpoint: &Endpoint,
        base: &Place,
        reference: &str,
        shown: &str,
    ) -> Result<Place, Error> {
        check_scheme(reference).map_err(|fault| fault.at(shown))?;
        let mut text = url::resolve(&base.text, reference);
        let seal = self.seal(endpoint, base);
        let cached = url::resolve(&base.cached, &seal.unseal(&seal.seal(reference)));
        // The key may be meant for another service, so a server cannot just ask for it.
        if text.contains("{key}") && !base.text.contains("{key}") {
            let cause = format!("{shown} asks for it; put {{key}} in that URL to allow this");
            return Err(Error::invalid("api_key", cause));
        }
        if exposes_key(&base.text, &text, endpoint.key()) {
            text = over_https(&text, &base.text).ok_or_else(|| {
                let cause = "it came over HTTPS and leads to a port for HTTP, which would send a key in clear";
                Error::unreadable(shown, cause)
            })?;
        }
        Ok(Place { text, cached })
    }
}

/// A server behind a proxy often writes `http` for itself. `None` if the URL has a port that is only known to speak HTTP.
fn over_https(url: &str, manifest: &str) -> Option<String> {
    let (parts, own) = (Parts::of(url), Parts::of(manifest));
    let host = match parts.name_and_port() {
        _ if parts.host.eq_ignore_ascii_case(own.host) => own.host,
        (name, None | Some("80" | "443")) if name.eq_ignore_ascii_case(own.name_and_port().0) => {
            own.host
        }
        (name, None | Some("80" | "443")) => name,
        _ => return None,
    };
    Some(Parts { scheme: "https://", host, ..parts }.join())
}

/// Such as `mapbox://`, or a slip of the hand. A single letter is a drive.
fn check_scheme(reference: &str) -> Result<(), Error> {
    let first = reference.split(['/', '\\', '?', '{']).next().unwrap_or_default();
    if first.find(':').is_some_and(|colon| colon > 1) && !is_url(reference) {
        return Err(Error::unreadable(
            WHAT,
            "a URL in it starts with neither http:// nor https://",
        ));
    }
    Ok(())
}

async fn from_template(endpoint: &Endpoint, template: &str) -> Result<Found, Error> {
    let template = if is_url(template) { template.into() } else { local::template(template) };
    let root = (!is_url(&template)).then(|| local::root(&template)).transpose()?;
    let mut manifest = Manifest::of(vec![template.clone()]);
    manifest.check_templates().map_err(|fault| fault.at(&endpoint.name_of(&template)))?;
    if let Some(root) = root.filter(|_| local::starts_with_zooms(&template)) {
        numbering::read_notes(endpoint, root, &mut manifest).await?;
    }
    Ok(Found::as_it_is(manifest))
}

async fn on_disk(endpoint: &Endpoint, place: &str) -> Result<Found, Error> {
    let path = Path::new(place);
    if !path.exists() {
        return Err(local::missing(place));
    }
    let file = if path.is_dir() {
        [TILEJSON_NAME, LAYER_NAME].iter().find_map(|name| local::find(path, name))
    } else {
        Some(path.to_owned())
    };
    let Some(file) = file.map(|file| file.to_string_lossy().into_owned()) else {
        let mut manifest = folder::survey(path)?;
        if !numbering::read_notes(endpoint, path, &mut manifest).await? {
            manifest.rows_from_south = seams::show_rows_from_south(path, &endpoint.limits);
        }
        return Ok(Found::as_it_is(manifest));
    };
    let manifest =
        endpoint.read_local_manifest(&file).await?.ok_or_else(|| local::missing(&file))?;
    Found::resolved(manifest, |reference| {
        if !reference.starts_with("file://") {
            check_scheme(reference).map_err(|fault| fault.at(&endpoint.name_of(&file)))?;
        }
        Ok(Place::new(if is_url(reference) {
            reference.into()
        } else {
            local::resolve(&file, reference)
        }))
    })
}
