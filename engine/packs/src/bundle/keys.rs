//! Ed25519 keys, as text.

use std::fmt;
use std::str::FromStr;

use ed25519_dalek::pkcs8::{DecodePrivateKey, DecodePublicKey, EncodePrivateKey, KeypairBytes};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use hex::FromHex;

/// An Ed25519 key that signs bundles.
pub struct SecretKey(SigningKey);

impl SecretKey {
    /// A new key, from the system's randomness.
    pub fn generate() -> std::io::Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(|error| std::io::Error::other(error.to_string()))?;
        Ok(Self(SigningKey::from_bytes(&seed)))
    }

    /// `None` unless the text is an unencrypted Ed25519 key in PKCS #8, as OpenSSL writes too.
    pub fn from_pem(text: &str) -> Option<Self> {
        SigningKey::from_pkcs8_pem(&trimmed(text)).ok().map(Self)
    }

    /// The text to keep secret.
    pub fn to_pem(&self) -> String {
        // OpenSSL cannot read the form that holds the public key as well.
        let key = KeypairBytes { secret_key: self.0.to_bytes(), public_key: None };
        key.to_pkcs8_pem(Default::default()).expect("32 bytes can be encoded").to_string()
    }

    /// The text to give to those who trust it: 64 hex digits.
    pub fn public_key(&self) -> String {
        PublicKey(self.0.verifying_key()).to_string()
    }

    pub(super) fn sign(&self, message: &[u8]) -> String {
        hex::encode(self.0.sign(message).to_bytes())
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct PublicKey(VerifyingKey);

impl PublicKey {
    pub fn has_signed(&self, message: &[u8], signature: &str) -> bool {
        let signature = FromHex::from_hex(signature).map(|bytes| Signature::from_bytes(&bytes));
        signature.is_ok_and(|signature| self.0.verify_strict(message, &signature).is_ok())
    }
}

impl FromStr for PublicKey {
    type Err = String;

    /// From hex or from PEM.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = &*trimmed(text);
        let key = match FromHex::from_hex(text) {
            Ok(bytes) => VerifyingKey::from_bytes(&bytes).ok(),
            Err(_) => VerifyingKey::from_public_key_pem(text).ok(),
        };
        key.map(Self).ok_or_else(|| match text.contains("PRIVATE") {
            // It must not reach a log.
            true => "a secret key was given where a public key belongs".into(),
            false => format!("`{text}` is no Ed25519 public key, which is 64 hex digits"),
        })
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0.as_bytes()))
    }
}

/// A key that has been pasted may be indented.
fn trimmed(text: &str) -> String {
    let lines = text.trim_start_matches('\u{feff}').trim().lines();
    lines.map(str::trim).collect::<Vec<_>>().join("\n")
}
