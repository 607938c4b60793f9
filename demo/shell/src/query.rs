//! A page's query as a command line: `?at=7.6,45.9&offline` is `--at 7.6,45.9 --offline`.

use anyhow::{Result, anyhow, bail};
use clap::error::{ContextKind, ErrorKind};

/// A page writes no files.
const DESKTOP_ONLY: [&str; 9] = [
    "cache",
    "headless",
    "draw-every",
    "screenshot",
    "screenshot-at",
    "frames",
    "report",
    "help",
    "version",
];

/// Sites add such names to the links that pass through them.
fn is_tracker(name: &str) -> bool {
    let others = ["ref", "ref_src", "igshid", "mc_cid", "mc_eid", "si", "trk", "_ga", "_gl"];
    name.starts_with("utm_") || name.ends_with("clid") || others.contains(&name)
}

/// Names count in any letter case, and of two that are the same, the later, unless they are layers. An empty value is as none.
pub fn parse<Line: clap::Parser>(pairs: &[(String, String)]) -> Result<Line> {
    let mut command = Line::command().args_override_self(true);
    command.build();
    let mut words = vec![String::new()];
    for (name, value) in pairs {
        // A link that was copied out of HTML has `&amp;` for `&`.
        let name = name.trim().trim_start_matches("amp;").trim_start_matches('-').to_lowercase();
        let value = value.trim();
        if DESKTOP_ONLY.contains(&name.as_str()) {
            bail!("`{name}` is a flag of the desktop's only");
        }
        let Some(flag) = command.get_arguments().find(|flag| flag.get_long() == Some(&name)) else {
            if name.is_empty() || is_tracker(&name) {
                continue;
            }
            let known = command.get_arguments().filter_map(clap::Arg::get_long);
            let known: Vec<_> = known.filter(|name| !DESKTOP_ONLY.contains(name)).collect();
            // A name with no value may be a key, cut off from its URL.
            let name = if value.is_empty() { "a word".into() } else { format!("`{name}`") };
            bail!(
                "the address has {name}, which is no flag. The flags are {}. Within a URL, write & as %26",
                known.join(", ")
            );
        };
        match (flag.get_action().takes_values(), value.to_lowercase().as_str()) {
            (true, "") | (false, "0" | "false" | "no") => {}
            (true, _) => words.push(format!("--{name}={value}")),
            (false, "" | "1" | "true" | "yes") => words.push(format!("--{name}")),
            (false, _) => {
                bail!("invalid value '{value}' for `{name}`: expected none, true or false")
            }
        }
    }
    let matches = command.try_get_matches_from(words).map_err(explain)?;
    Line::from_arg_matches(&matches).map_err(explain)
}

/// clap's words, without its advice on a command line.
fn explain(error: clap::Error) -> anyhow::Error {
    let part = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let flag = part(ContextKind::InvalidArg);
    let name = flag.trim_start_matches('-').split(' ').next().unwrap_or_default();
    let cause = match (error.kind(), std::error::Error::source(&error)) {
        (ErrorKind::InvalidValue, _) => {
            format!("expected one of {}", part(ContextKind::ValidValue))
        }
        (_, Some(cause)) => cause.to_string(),
        (kind, None) => kind.to_string(),
    };
    anyhow!("invalid value '{}' for `{name}`: {cause}", part(ContextKind::InvalidValue))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Flags, Place, Quality};

    #[derive(clap::Parser)]
    struct Line {
        #[command(flatten)]
        flags: Flags,
    }

    fn flags(query: &str) -> Result<Flags, String> {
        let pairs = query.split('&').map(|pair| pair.split_once('=').unwrap_or((pair, "")));
        let pairs: Vec<_> = pairs.map(|(name, value)| (name.into(), value.into())).collect();
        parse::<Line>(&pairs).map(|line| line.flags).map_err(|error| error.to_string())
    }

    #[test]
    fn a_link_works_as_it_is_typed_and_passed_on() {
        let query =
            "at=1,2&AT=-112.1, 36.06&--quality=Low&amp;offline&seconds=&&utm_source=x&fbclid=y";
        let Flags { at, quality, offline, seconds, .. } = flags(query).unwrap();
        assert_eq!(at, Some(Place { lon: -112.1, lat: 36.06 }));
        assert_eq!((quality, offline, seconds), (Some(Quality::Low), true, None));
        assert!(!flags("offline=false").unwrap().offline);
        assert_eq!(flags("terrain=--offline").unwrap().terrain, ["--offline"]);
        assert_eq!(flags("terrain=a.tif&terrain=aws").unwrap().terrain, ["a.tif", "aws"]);
    }

    #[test]
    fn a_mistake_is_named_and_a_stray_key_is_not() {
        for (query, cause) in [
            ("at=36,-112", "'36,-112' for `at`: latitude -112"),
            ("quality=best", "'best' for `quality`: expected one of low, medium, high"),
            ("offline=maybe", "'maybe' for `offline`"),
            ("report=a.json", "`report` is a flag of the desktop's"),
            ("terrain=https://a/b?c=d&token=SECRET", "`token`, which is no flag"),
            ("terrain=https://a/b?c=d&SECRET", "write & as %26"),
        ] {
            let message = flags(query).unwrap_err();
            assert!(message.contains(cause), "{query}: {message}");
            assert!(!message.to_uppercase().contains("SECRET"), "{message}");
        }
    }
}
