//! A server's manifest in the disk cache: only what is read from it, and with its keys sealed.

use super::manifest::{self, Manifest, WHAT};
use crate::net::url::Parts;
use crate::net::{
    Body, DiskCache, Format, Restored, Revision, Seal, Secrets, without_quoted_paths,
};
use crate::{Error, Limits};
use std::io::Read;

/// Starts a stored manifest, and tells it from one that was stored as it came.
const SEALED: &[u8] = b"sealed manifest\n";

pub(super) struct RemoteManifest<'a> {
    /// With `{key}` still in it.
    pub url: &'a str,
    pub seal: &'a Seal,
    pub secrets: &'a Secrets,
    pub limits: &'a Limits,
}

fn parse(body: &[u8], limits: &Limits) -> Result<Manifest, Error> {
    let mut manifest = Manifest::parse(body, limits)?;
    manifest.references().for_each(|reference| *reference = Seal::disarm(reference));
    manifest.credit = without_quoted_paths(&manifest.credit, &manifest.templates[0]);
    manifest.check_templates().map(|()| manifest)
}

fn store(mut manifest: Manifest, seal: &Seal) -> Vec<u8> {
    manifest.references().for_each(|reference| *reference = seal.seal(reference));
    let json = serde_json::to_vec(&manifest).expect("its keys are all strings");
    [SEALED, &json].concat()
}

impl RemoteManifest<'_> {
    fn without_keys(&self, credit: &str) -> String {
        self.secrets.hide(&without_quoted_paths(credit, self.url))
    }

    /// In a manifest that answered an unknown request, what stands where our URL has `{key}` is an earlier key.
    fn replace_earlier_key(&self, reference: &mut String) {
        for (at, _) in self.url.match_indices("{key}") {
            let before = &self.url[..at];
            let start = match before.rfind(['?', '&']) {
                Some(separator) => ["?", "&"].iter().find_map(|sign| {
                    let name = format!("{sign}{}", &before[separator + 1..]);
                    reference.find(&name).map(|at| at + name.len())
                }),
                None => [before, Parts::of(before).path]
                    .into_iter()
                    .find(|before| !before.is_empty() && reference.starts_with(before))
                    .map(str::len),
            };
            let Some(start) = start else { continue };
            let length = reference[start..].find(['/', '?', '&']);
            let earlier = start..length.map_or(reference.len(), |length| start + length);
            if !reference[earlier.clone()].replace("{~", "").contains('{') {
                reference.replace_range(earlier, "{key}");
            }
        }
    }
}

impl Format for RemoteManifest<'_> {
    type Value = Manifest;

    async fn decode(&self, body: Body) -> Result<Manifest, Error> {
        let manifest = parse(&body, self.limits)?;
        let request = Some(self.seal.fingerprint(self.url));
        Ok(Manifest { request, credit: self.without_keys(&manifest.credit), ..manifest })
    }

    fn stand_in(&self, manifest: &Manifest) -> Option<Vec<u8>> {
        Some(store(manifest.clone(), self.seal))
    }

    async fn restore(&self, stored: Body) -> Result<Restored<Manifest>, Error> {
        let mut manifest = match stored.strip_prefix(SEALED) {
            Some(json) => serde_json::from_slice(json)
                .ok()
                .filter(|manifest: &Manifest| !manifest.templates.is_empty())
                .ok_or_else(|| Error::malformed(WHAT, "its copy in the cache cannot be read"))?,
            None => parse(&stored, self.limits)?,
        };
        // What a server said to one key may be of no use with another.
        let (request, mut complete) = (manifest.request, true);
        for reference in manifest.references() {
            if request.is_none() {
                self.replace_earlier_key(reference);
            }
            *reference = self.seal.unseal(reference);
            complete &= !Seal::is_in(reference);
        }
        complete &= request == Some(self.seal.fingerprint(self.url));
        manifest.credit = self.without_keys(&manifest.credit);
        Ok(Restored { value: manifest, complete })
    }
}

/// Whether the first bytes of a body, gzipped or not, are those of a JSON object.
fn starts_like_json(start: &[u8]) -> bool {
    let mut inflated = Vec::new();
    // The stream ends early, and what it gave until then is all that is wanted.
    let _ = flate2::bufread::GzDecoder::new(start).take(256).read_to_end(&mut inflated);
    let start = if inflated.is_empty() { &start[..start.len().min(256)] } else { &inflated };
    let text = manifest::text(start);
    let inside = text.trim_start().strip_prefix('{');
    inside.is_some_and(|inside| inside.trim_start().starts_with('"'))
}

/// Seals every manifest that the cache holds as it came, whether or not its source is ever opened again.
pub(super) fn seal_all(cache: &DiskCache, secrets: &Secrets, limits: &Limits) {
    let limits = Limits { bytes: limits.bytes.max(Limits::default().bytes), ..*limits };
    let revise = |body: &[u8]| match parse(body, &limits) {
        Ok(manifest) => Revision::Replace(store(manifest, &Seal::default())),
        // A mesh may start with any bytes, but is never text. JSON that is no manifest is a server's complaint.
        Err(_) => match limits.inflate(body) {
            Ok(body) if !manifest::text(&body).contains('\0') => Revision::Remove,
            _ => Revision::Keep,
        },
    };
    cache.remove_keys(secrets, limits.bytes, starts_like_json, revise);
}
