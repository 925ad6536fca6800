//! Trusting the certificates of `--ca-cert` as curl does.
//!
//! The usual verifier refuses two kinds that `openssl req -x509` makes by default: a CA's certificate
//! that a server shows as its own, and one that names its host only as its common name.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_name;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, SignatureScheme};
use rustls_platform_verifier::Verifier;
use x509_cert::Certificate;
use x509_cert::der::Decode;
use x509_cert::ext::pkix::SubjectAltName;

pub type Trusted = Vec<CertificateDer<'static>>;

pub fn read(path: &Path) -> anyhow::Result<Trusted> {
    let file = std::fs::read(path)?;
    let trusted =
        CertificateDer::pem_slice_iter(file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&file))
            .collect::<Result<Trusted, _>>()?;
    ensure!(!trusted.is_empty(), "it holds no PEM certificate");
    Ok(trusted)
}

pub fn config(trusted: &Trusted, provider: Arc<CryptoProvider>) -> Result<ClientConfig, Error> {
    let verifier = OwnCertificates {
        usual: Verifier::new_with_extra_roots(trusted.clone(), provider.clone())?,
        trusted: trusted.clone(),
    };
    let builder =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    Ok(builder
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth())
}

#[derive(Debug)]
struct OwnCertificates {
    usual: Verifier,
    trusted: Trusted,
}

impl ServerCertVerifier for OwnCertificates {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        use CertificateError::{NotValidForName, NotValidForNameContext};
        let verified = if self.trusted.iter().any(|trusted| trusted == shown) {
            check_dates(shown, now)
                .and_then(|()| verify_server_name(&ParsedCertificate::try_from(shown)?, host))
        } else {
            self.usual
                .verify_server_cert(shown, chain, host, ocsp, now)
                .map(drop)
        };
        match verified {
            // The name is checked last, so all else has held.
            Err(Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. }))
                if has_only_common_name(shown, host) => {}
            verified => verified?,
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls12_signature(message, shown, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls13_signature(message, shown, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}

fn check_dates(shown: &CertificateDer<'_>, now: UnixTime) -> Result<(), Error> {
    let certificate = Certificate::from_der(shown).map_err(|_| CertificateError::BadEncoding)?;
    let validity = certificate.tbs_certificate().validity();
    match Duration::from_secs(now.as_secs()) {
        now if now < validity.not_before.to_unix_duration() => {
            Err(CertificateError::NotValidYet.into())
        }
        now if now > validity.not_after.to_unix_duration() => Err(CertificateError::Expired.into()),
        _ => Ok(()),
    }
}

/// Whether it has no alternative names, and this host as its common name.
fn has_only_common_name(shown: &CertificateDer<'_>, host: &ServerName<'_>) -> bool {
    Certificate::from_der(shown).is_ok_and(|certificate| {
        let content = certificate.tbs_certificate();
        let is_host = |name: x509_cert::ext::pkix::name::DirectoryString| {
            name.value().eq_ignore_ascii_case(&host.to_str())
        };
        matches!(content.get_extension::<SubjectAltName>(), Ok(None))
            && content
                .subject()
                .common_name()
                .ok()
                .flatten()
                .is_some_and(is_host)
    })
}
