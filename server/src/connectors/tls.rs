//! The certificate authorities that `https` and `wss` connections trust.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::endpoint::Endpoint;
use super::options::Options;

#[derive(Default)]
pub(super) struct TrustedRoots(Vec<CertificateDer<'static>>);

impl TrustedRoots {
    /// Loads the system's authorities and the owner's, if any service uses TLS.
    pub fn load(options: &Options) -> Result<Self> {
        if !options.endpoints().any(Endpoint::uses_tls) {
            return Ok(Self::default());
        }
        let mut roots = rustls_native_certs::load_native_certs().certs;
        if let Some(file) = &options.tls_ca {
            let own = CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
            let own = own.with_context(|| format!("cannot read the certificates in {}", file.display()))?;
            ensure!(!own.is_empty(), "{} has no certificate in PEM form", file.display());
            roots.extend(own);
        }
        ensure!(
            !roots.is_empty(),
            "this system trusts no certificate authority; install ca-certificates, or set tls_ca"
        );
        Ok(Self(roots))
    }

    pub fn for_http(&self) -> TlsConfig {
        let roots: Vec<_> = self.0.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
        TlsConfig::builder()
            .root_certs(RootCerts::new_with_certs(&roots))
            .unversioned_rustls_crypto_provider(crypto())
            .build()
    }

    pub fn for_websockets(&self) -> Result<Arc<ClientConfig>> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(self.0.iter().cloned());
        let config = ClientConfig::builder_with_provider(crypto()).with_safe_default_protocol_versions()?;
        Ok(Arc::new(config.with_root_certificates(roots).with_no_client_auth()))
    }
}

#[allow(
    deprecated,
    reason = "the game links ring already, and the post-quantum provider is a large C build for each package"
)]
fn crypto() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}
