//! Whose certificates HTTPS accepts.

use crate::Error;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use std::sync::Arc;

pub(crate) struct Trust(Arc<RootCertStore>);

impl Trust {
    /// Mozilla's roots, and any in the text of a PEM file.
    pub fn new(extra: Option<&str>) -> Result<Self, Error> {
        let refuse = |cause: String| Error::invalid("root_certificates", cause);
        let mut roots = RootCertStore::empty();
        for certificate in CertificateDer::pem_slice_iter(extra.unwrap_or_default().as_bytes()) {
            let certificate = certificate.map_err(|cause| refuse(cause.to_string()))?;
            roots.add(certificate).map_err(|cause| refuse(cause.to_string()))?;
        }
        if extra.is_some() && roots.is_empty() {
            return Err(refuse("it holds no `-----BEGIN CERTIFICATE-----`".into()));
        }
        roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
        Ok(Self(Arc::new(roots)))
    }

    /// Naming the provider here leaves the process-wide default to the host.
    pub fn config(&self) -> Result<ClientConfig, rustls::Error> {
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but is far quicker to build"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let versions =
            ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        Ok(versions.with_root_certificates(self.0.clone()).with_no_client_auth())
    }
}
