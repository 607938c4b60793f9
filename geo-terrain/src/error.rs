//! The crate's one error type.

use crate::decode::Encoding;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Duration;

/// Under its own name, serde would borrow it from the bytes.
type Unit = &'static str;

/// There are only a few units, and each is leaked once.
fn intern<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Unit, D::Error> {
    static UNITS: Mutex<BTreeSet<Unit>> = Mutex::new(BTreeSet::new());
    let (text, mut units) = (String::deserialize(from)?, crate::task::lock(&UNITS));
    let unit = units.get(&*text).copied().unwrap_or_else(|| text.leak());
    units.insert(unit);
    Ok(unit)
}

/// What went wrong, and with which file, URL or field. No variant ever holds an API key.
#[derive(Clone, Debug, PartialEq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Error {
    /// A setting or an argument is out of range.
    #[error("invalid {field}: {cause}")]
    #[non_exhaustive]
    Invalid {
        /// The setting or argument.
        field: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A file, folder or URL cannot be read, and asking again will not help.
    #[error("cannot read {what}: {cause}")]
    Unreadable {
        /// The file, folder or URL.
        what: String,
        /// Why not.
        cause: String,
    },
    /// The bytes are not what their format requires.
    #[error("{what} is malformed: {cause}")]
    Malformed {
        /// The file, URL or format.
        what: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The data is past one of the [`Limits`](crate::Limits).
    #[error("{what} is too large: over the limit of {limit} {unit}")]
    #[non_exhaustive]
    TooLarge {
        /// The file, URL or format.
        what: String,
        /// The limit.
        limit: usize,
        /// What the limit counts.
        #[serde(deserialize_with = "intern")]
        unit: Unit,
    },
    /// A passing fault. The request is repeated with back-off.
    #[error("{what} failed: {cause}")]
    Transient {
        /// The URL or tile.
        what: String,
        /// The fault.
        cause: String,
        /// How long the server asked us to wait. All of its tiles wait that long, up to five minutes.
        retry_after: Option<Duration>,
    },
    /// No request was sent, since the server has asked for a pause. It does not count as a try.
    #[error(
        "{what} must wait {remaining:.1?} more: its server asked for a pause of {asked:.0?} ({cause})"
    )]
    #[non_exhaustive]
    Paused {
        /// The URL or tile.
        what: String,
        /// How long the pause still lasts.
        remaining: Duration,
        /// How long a pause the server asked for. No more than five minutes of it are kept.
        asked: Duration,
        /// The fault that came with that request.
        cause: String,
    },
    /// The service wants an API key, or refuses the one given.
    #[error("{what} rejected the API key, or needs one (status {status})")]
    KeyRejected {
        /// The URL or source.
        what: String,
        /// The status or error code of the reply.
        status: u16,
    },
    /// Every tile that was asked for is absent.
    #[error("{what} has no tiles: {cause}")]
    #[non_exhaustive]
    NoTiles {
        /// The source.
        what: String,
        /// What was looked for.
        cause: String,
    },
    /// The pixels make sense only in another encoding than the declared one.
    #[error("{what} is declared as {declared}, but its pixels are {found}")]
    #[non_exhaustive]
    WrongEncoding {
        /// The file or URL.
        what: String,
        /// The encoding from the options or the TileJSON.
        declared: Encoding,
        /// The encoding in which the heights are those of the Earth.
        found: Encoding,
    },
    /// Code on a worker panicked: the host's, such as a geoid or a hook, or this crate's. The worker lives on.
    #[error("{what} panicked: {message}")]
    #[non_exhaustive]
    Panicked {
        /// The work that was under way.
        what: String,
        /// What the panic said.
        message: String,
    },
}

impl Error {
    pub(crate) fn invalid(field: impl ToString, cause: impl ToString) -> Self {
        Self::Invalid { field: field.to_string(), cause: cause.to_string() }
    }

    pub(crate) fn unreadable(what: impl ToString, cause: impl ToString) -> Self {
        Self::Unreadable { what: what.to_string(), cause: cause.to_string() }
    }

    pub(crate) fn malformed(what: impl ToString, cause: impl ToString) -> Self {
        Self::Malformed { what: what.to_string(), cause: cause.to_string() }
    }

    pub(crate) fn transient(what: impl ToString, cause: impl ToString) -> Self {
        Self::Transient { what: what.to_string(), cause: cause.to_string(), retry_after: None }
    }

    pub(crate) fn too_large(what: impl ToString, limit: usize, unit: &'static str) -> Self {
        Self::TooLarge { what: what.to_string(), limit, unit }
    }

    /// Decoders know only the format; their caller knows the file or URL.
    pub(crate) fn at(mut self, place: &str) -> Self {
        if let Self::Malformed { what, .. }
        | Self::Unreadable { what, .. }
        | Self::TooLarge { what, .. }
        | Self::WrongEncoding { what, .. } = &mut self
        {
            place.clone_into(what);
        }
        self
    }

    /// Whether asking again later may help.
    pub(crate) fn is_passing(&self) -> bool {
        matches!(self, Self::Transient { .. } | Self::Paused { .. })
    }

    pub(crate) fn no_thread(cause: std::io::Error) -> Self {
        Self::invalid("workers", format!("cannot start a thread: {cause}"))
    }

    /// Whether the fault is the whole source's, so that no other tile is worth asking for.
    pub(crate) fn is_fatal(&self) -> bool {
        matches!(self, Self::KeyRejected { .. } | Self::WrongEncoding { .. })
    }
}
