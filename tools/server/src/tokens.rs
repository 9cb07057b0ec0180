//! Tokens. The others follow from the admin's, so one secret keeps them all through a restart.

use crate::Problem;
use crate::protocol::RoleName;

const SHORTEST: usize = 16;

/// What a client may do, least first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Player { room: String, seat: String },
    Guest,
    Spectator,
    Admin,
}

impl Role {
    pub fn name(&self) -> RoleName {
        match self {
            Self::Player { .. } => RoleName::Player,
            Self::Guest => RoleName::Guest,
            Self::Spectator => RoleName::Spectator,
            Self::Admin => RoleName::Admin,
        }
    }

    pub fn at_least(&self, needed: Self) -> Result<(), Problem> {
        let name = if needed == Self::Admin { "an admin" } else { "a spectator" };
        let refusal = || Problem::forbidden(format!("only {name} may do that"));
        (*self >= needed).then_some(()).ok_or_else(refusal)
    }
}

pub struct Tokens {
    admin: String,
    key: [u8; 32],
}

impl Tokens {
    pub fn new(admin: Option<String>) -> Result<Self, Problem> {
        let admin = match admin {
            Some(token) => token,
            None => {
                let mut secret = [0; 16];
                getrandom::fill(&mut secret).map_err(Problem::refused)?;
                hex::encode(secret)
            }
        };
        // It goes into addresses and headers as it is.
        if admin.len() < SHORTEST || !crate::config::is_plain(&admin) {
            let what = "letters, digits, `-` or `_`";
            return Err(Problem::refused(format!("an admin token is {SHORTEST} or more {what}")));
        }
        Ok(Self { key: blake3::derive_key("quarrel server tokens 1", admin.as_bytes()), admin })
    }

    pub fn admin(&self) -> &str {
        &self.admin
    }

    pub fn spectator(&self) -> String {
        self.sign("spectator")
    }

    pub fn seat(&self, room: &str, seat: &str) -> String {
        let claim = format!("{room}.{}", hex::encode(seat));
        format!("{claim}.{}", self.sign(&claim))
    }

    fn sign(&self, claim: &str) -> String {
        hex::encode(&blake3::keyed_hash(&self.key, claim.as_bytes()).as_bytes()[..16])
    }

    pub fn role(&self, token: &str) -> Option<Role> {
        // Hashes compare in constant time.
        let is =
            |expected: &str| blake3::hash(token.as_bytes()) == blake3::hash(expected.as_bytes());
        if is(&self.admin) {
            return Some(Role::Admin);
        } else if is(&self.spectator()) {
            return Some(Role::Spectator);
        }
        let mut parts = token.split('.');
        let room = parts.next()?.to_owned();
        let seat = String::from_utf8(hex::decode(parts.next()?).ok()?).ok()?;
        is(&self.seat(&room, &seat)).then_some(Role::Player { room, seat })
    }
}
