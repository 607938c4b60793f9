//! HTTPS, against a loopback server whose key and certificate are made on the spot.

use crate::fixtures::*;
use crate::server::*;
use base64::prelude::*;
use geo_terrain::*;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, SignatureScheme, StreamOwned};
use std::sync::Arc;

/// One DER value of under 256 bytes.
fn der(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    let length = u8::try_from(body.len()).unwrap();
    [&[tag, 0x81][..if length < 128 { 1 } else { 2 }], &[length], &body].concat()
}

fn sequence(parts: &[&[u8]]) -> Vec<u8> {
    der(0x30, parts)
}

/// A server, and in PEM its self-signed Ed25519 certificate (RFC 5280 and 8410) for an address.
fn server_with(
    address: [u8; 4],
    until: &[u8; 13],
    answer: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static,
) -> (Server, String) {
    let (provider, mut seed) = (rustls_graviola::default_provider(), [0; 32]);
    provider.secure_random.fill(&mut seed).unwrap();
    let ed25519 = sequence(&[&der(6, &[&[43, 101, 112]])]);
    let key =
        PrivatePkcs8KeyDer::from(sequence(&[&[2, 1, 0], &ed25519, &der(4, &[&der(4, &[&seed])])]));
    let signer = provider.key_provider.load_private_key(key.clone_key().into()).unwrap();

    let name = sequence(&[&der(0x31, &[&sequence(&[&der(6, &[&[85, 4, 3]]), &der(12, &[b"t"])])])]);
    let validity = sequence(&[&der(0x17, &[b"000101000000Z"]), &der(0x17, &[until])]);
    let addresses = der(4, &[&sequence(&[&der(0x87, &[&address])])]);
    let extensions =
        der(0xa3, &[&sequence(&[&sequence(&[&der(6, &[&[85, 29, 17]]), &addresses])])]);
    let (version, serial, public) =
        (der(0xa0, &[&[2, 1, 2]]), [2, 1, 1], signer.public_key().unwrap());
    let signed =
        sequence(&[&version, &serial, &ed25519, &name, &validity, &name, &public, &extensions]);
    let signature =
        signer.choose_scheme(&[SignatureScheme::ED25519]).unwrap().sign(&signed).unwrap();
    let certificate = sequence(&[&signed, &ed25519, &der(3, &[&[0], &signature])]);

    let text = BASE64_STANDARD.encode(&certificate);
    let config = ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .and_then(|config| {
            config.with_no_client_auth().with_single_cert(vec![certificate.into()], key.into())
        });
    let config = Arc::new(config.unwrap());
    let wrap =
        move |stream| StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream);
    let server = Server::through("https", wrap, answer);
    (server, format!("-----BEGIN CERTIFICATE-----\n{text}\n-----END CERTIFICATE-----\n"))
}

pub fn server(address: [u8; 4], until: &[u8; 13]) -> (Server, String) {
    server_with(address, until, |_| reply(200, "", &level_png(321.0)))
}

pub const LOOPBACK: [u8; 4] = [127, 0, 0, 1];
pub const IN_2049: &[u8; 13] = b"491231000000Z";

pub fn ask(server: &Server, trusted: Option<&str>) -> Result<Option<(f64, u8)>, Error> {
    let mut options = options();
    (options.max_zoom, options.root_certificates) = (Some(0), trusted.map(Into::into));
    elevation(&TerrainSource::open(&(server.template() + "?key=SECRET"), &options)?, 0.0, 0.0)
}

#[test]
fn tiles_come_over_https_from_a_trusted_server() {
    let (server, certificate) = server(LOOPBACK, IN_2049);
    assert_eq!(ask(&server, Some(&certificate)), Ok(Some((321.0, 0))));
}

#[test]
fn a_server_with_a_bad_certificate_never_sees_the_request() {
    for (address, until, trusted, cause) in [
        (LOOPBACK, IN_2049, false, "UnknownIssuer"),
        ([127, 0, 0, 2], IN_2049, true, "not valid for name"),
        (LOOPBACK, b"010101000000Z", true, "expired"),
    ] {
        let (server, certificate) = server(address, until);
        let refusal = ask(&server, trusted.then_some(&certificate)).unwrap_err().to_string();
        assert!(refusal.contains(cause) && !refusal.contains("SECRET"), "{refusal}");
        assert!(server.requests().is_empty());
    }
}

#[test]
fn roots_that_are_no_certificates_are_refused() {
    let (server, certificate) = server(LOOPBACK, IN_2049);
    for text in ["", "roots.pem", &certificate[..100], &certificate.replacen("\nMI", "\nAA", 1)] {
        let refusal = ask(&server, Some(text)).unwrap_err().to_string();
        assert!(refusal.starts_with("invalid root_certificates"), "{refusal}");
    }
}

/// Asks for a height at `path` on an HTTPS server.
fn ask_at(
    path: &str,
    answer: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static,
) -> (Result<Option<(f64, u8)>, Error>, Server) {
    let ((server, certificate), mut options) = (server_with(LOOPBACK, IN_2049, answer), options());
    (options.max_zoom, options.root_certificates) = (Some(0), Some(certificate));
    options.api_key = Some("SECRET".into());
    let source = TerrainSource::open(&format!("{}{path}", server.url), &options);
    (source.and_then(|source| elevation(&source, 0.0, 0.0)), server)
}

#[test]
fn no_key_goes_from_https_to_http() {
    let plain = Server::new(|_| reply(200, "", &level_png(5.0)));
    let (url, host) = (&plain.url, plain.url.trim_start_matches("http://"));
    let tiles = |template: &str| format!(r#"{{"tiles":["{template}"]}}"#).into_bytes();
    let manifest = |template: String| reply(200, "", &tiles(&template));
    let redirect = |to: String| reply(302, &format!("Location: {to}\r\n"), b"");
    let parent =
        format!(r#"{{"tiles":["{{z}}/{{x}}/{{y}}.terrain"],"parentUrl":"{url}/?key=SECRET"}}"#);
    for (path, answer) in [
        ("/t.json?key=hush", manifest(plain.template() + "?key=hush")),
        ("/t.json?key={key}", manifest(plain.template() + "?k={key}")),
        ("/{key}/t.json", manifest(format!("{url}/SECRET/{{z}}/{{x}}/{{y}}.png"))),
        ("/hush/t.json", manifest(format!("{url}/hush/{{z}}/{{x}}/{{y}}.png"))),
        ("/t.json?layer=hush", manifest(plain.template() + "?layer=hush")),
        ("/t.json", manifest(format!("http://me:hush@{host}/{{z}}/{{x}}/{{y}}.png"))),
        ("/t.json", manifest(plain.template() + "?session=issued")),
        ("/t.json?key={key}", reply(200, "", parent.as_bytes())),
        ("/t.json?key=hush", redirect(format!("{url}/t.json?key=hush"))),
        ("/{z}/{x}/{y}.png?key=hush", redirect(format!("{url}/0/0/0.png?key=hush"))),
        ("/hush/{z}/{x}/{y}.png", redirect(format!("{url}/hush/0/0/0.png"))),
    ] {
        let result = ask_at(path, move |_| answer.clone()).0;
        assert!(plain.requests().is_empty(), "{path}: {}", plain.requests()[0].path);
        let refusal = result.unwrap_err().to_string();
        assert!(refusal.contains("would send a key in clear"), "{path}: {refusal}");
    }
    // With no key in them, such URLs are followed.
    for (path, answer) in [
        ("/t.json?key=hush", manifest(plain.template())),
        ("/{z}/{x}/{y}.png?key=hush", redirect(format!("{url}/0/0/0.png"))),
    ] {
        assert_eq!(ask_at(path, move |_| answer.clone()).0, Ok(Some((5.0, 0))), "{path}");
    }
}

#[test]
fn a_server_that_writes_http_for_itself_is_asked_over_https() {
    let (result, server) = ask_at("/t.json?key=hush", |request| {
        let json =
            format!(r#"{{"tiles":["http://{}/{{z}}/{{x}}/{{y}}.png?key=hush"]}}"#, request.host());
        reply(200, "", &if request.path.contains(".json") { json.into() } else { level_png(8.0) })
    });
    assert_eq!(result, Ok(Some((8.0, 0))));
    assert_eq!(server.requests()[1].path, "/0/0/0.png?key=hush");
}
