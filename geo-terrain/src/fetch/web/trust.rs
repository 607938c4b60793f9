//! The cryptography of HTTPS, and whose certificates it accepts.

use crate::Error;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ConfigBuilder, RootCertStore, WantsVerifier};
use std::sync::Arc;
use webpki_root_certs::TLS_SERVER_ROOT_CERTS;

type Builder = ConfigBuilder<ClientConfig, WantsVerifier>;

/// The crate's own provider, and whether this processor can run it. Where it cannot, a handshake would panic.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn own_provider() -> Option<(CryptoProvider, bool)> {
    Some((rustls_graviola::default_provider(), graviola::util::is_cpu_supported()))
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn own_provider() -> Option<(CryptoProvider, bool)> {
    None
}

/// The process's default if the host has installed one. This never installs any.
fn builder(own: Option<(CryptoProvider, bool)>, may_handshake: bool) -> Result<Builder, String> {
    let own = own.filter(|&(_, runs)| runs || !may_handshake).map(|(own, _)| Arc::new(own));
    let provider = CryptoProvider::get_default().cloned().or(own).ok_or(
        "the built-in TLS does not run on this processor; install a rustls provider \
         with `CryptoProvider::install_default`, or set `SourceOptions::fetcher`",
    )?;
    let versions =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    versions.map_err(|fault| fault.to_string())
}

/// For a client that speaks only plain HTTP. reqwest wants one all the same.
pub(super) fn unused_config() -> Result<ClientConfig, String> {
    let builder = builder(own_provider(), false)?;
    Ok(builder.with_root_certificates(RootCertStore::empty()).with_no_client_auth())
}

/// The user's own roots.
pub(super) struct Trust(Vec<CertificateDer<'static>>);

impl Trust {
    /// From the text of a PEM file.
    pub fn new(pem: Option<&str>) -> Result<Self, Error> {
        let refuse = |cause: String| Error::invalid("root_certificates", cause);
        let roots: Vec<_> = CertificateDer::pem_slice_iter(pem.unwrap_or_default().as_bytes())
            .collect::<Result<_, _>>()
            .map_err(|cause| refuse(cause.to_string()))?;
        for root in &roots {
            RootCertStore::empty().add(root.clone()).map_err(|cause| refuse(cause.to_string()))?;
        }
        if pem.is_some() && roots.is_empty() {
            return Err(refuse("it holds no `-----BEGIN CERTIFICATE-----`".into()));
        }
        Ok(Self(roots))
    }

    /// It trusts the system's roots, the user's, and Mozilla's, since a container may have none of its own.
    pub fn config(&self) -> Result<ClientConfig, String> {
        let roots = self.0.iter().chain(TLS_SERVER_ROOT_CERTS).cloned().collect();
        verifying(builder(own_provider(), true)?, roots).map_err(|fault| fault.to_string())
    }
}

#[cfg(not(target_os = "android"))]
fn verifying(
    builder: Builder,
    roots: Vec<CertificateDer<'static>>,
) -> Result<ClientConfig, rustls::Error> {
    let provider = builder.crypto_provider().clone();
    let verifier = rustls_platform_verifier::Verifier::new_with_extra_roots(roots, provider)?;
    Ok(builder
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth())
}

/// Android's verifier takes no further roots, and panics unless the host has given it the Java machine.
#[cfg(target_os = "android")]
fn verifying(
    builder: Builder,
    roots: Vec<CertificateDer<'static>>,
) -> Result<ClientConfig, rustls::Error> {
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(roots);
    Ok(builder.with_root_certificates(store).with_no_client_auth())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_processor_that_lacks_the_instructions_is_an_error_before_any_handshake() {
        let on_old_processor = || own_provider().map(|(provider, _)| (provider, false));
        assert!(builder(on_old_processor(), true).unwrap_err().contains("install_default"));
        assert!(builder(None, false).unwrap_err().contains("install_default"));
        assert_eq!(builder(on_old_processor(), false).is_ok(), own_provider().is_some());
    }
}
