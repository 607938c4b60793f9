//! A command line as a page's query. The files that it names are served beside the page.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::pyramid;

/// What would end or change a value of a query, or a step of a path.
const SPECIAL: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'&')
    .add(b'+')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'{')
    .add(b'}');
const NAMES: [&str; 7] =
    ["aws", "generated", "generated-mountains", "generated-coast", "usgs", "esri", "none"];

#[derive(Debug, Default)]
pub struct Link {
    /// Empty, or from its question mark on.
    pub query: String,
    /// The file or folder behind `local/0`, `local/1` and so on.
    pub local: Vec<PathBuf>,
}

impl Link {
    pub fn new(flags: &[OsString]) -> Result<Self> {
        let words = flags.iter().map(|word| word.to_str().context("a flag is not in Unicode"));
        let mut words = words.collect::<Result<Vec<_>>>()?.into_iter().peekable();
        let mut link = Self::default();
        while let Some(word) = words.next() {
            let flag = word.strip_prefix("--").with_context(|| format!("`{word}` is no flag"))?;
            let (name, value) = match flag.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None => (flag, words.next_if(|next| !next.starts_with("--"))),
            };
            link.query += if link.query.is_empty() { "?" } else { "&" };
            link.query += &escape(name);
            let Some(mut value) = value.map(str::to_owned) else { continue };
            // A shell splits a place at its spaces.
            while let Some(more) = words.next_if(|next| name == "at" && !next.starts_with("--")) {
                value = format!("{value} {more}");
            }
            let value = &*value;
            let is_path = ["terrain", "imagery", "fox"].contains(&name)
                && !NAMES.contains(&value)
                && !value.contains("://");
            let value = if is_path { link.serve(value, name == "fox")? } else { value.into() };
            link.query += &format!("={}", escape(&value));
        }
        Ok(link)
    }

    /// The address of a path. With a manifest or a template, its tiles are served too, and with a raster the notes beside it.
    fn serve(&mut self, path: &str, is_alone: bool) -> Result<String> {
        let fixed = path.split('{').next().unwrap_or_default();
        let is_whole = fixed == path && (is_alone || Path::new(path).is_dir());
        let cut = if is_whole {
            path.len()
        } else {
            fixed.rfind(std::path::is_separator).map_or(0, |at| at + 1)
        };
        let (root, rest) = path.split_at(cut);
        let root = Path::new(if root.is_empty() { "." } else { root });
        ensure!(
            if fixed == path { Path::new(path) } else { root }.exists(),
            "{path} does not exist"
        );
        self.local.push(root.to_owned());
        let is_bare = rest.is_empty() && pyramid::manifest(root).is_some();
        let rest = if is_bare { pyramid::NAME } else { rest };
        let rest = escape(&rest.replace('\\', "/")).replace("%7B", "{").replace("%7D", "}");
        Ok(format!("local/{}/{rest}", self.local.len() - 1))
    }
}

fn escape(text: &str) -> String {
    utf8_percent_encode(text, SPECIAL).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn link(line: &str) -> Result<Link> {
        Link::new(&line.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn flags_become_the_query() {
        let line = "--offline --at -112.1,36 --time=17:40 --terrain http://a/{z}.png?b=c&d=%20";
        let query = "?offline&at=-112.1,36&time=17:40&terrain=http://a/%7Bz%7D.png%3Fb=c%26d=%2520";
        assert_eq!(link(line).unwrap().query, query);
        assert_eq!(link("--at 36N 112W --offline").unwrap().query, "?at=36N%20112W&offline");
        assert!(link("tour").unwrap_err().to_string().contains("`tour` is no flag"));
    }

    #[test]
    fn paths_are_served() {
        let Link { query, local } =
            link("--terrain src/{z}/{x}.png --imagery src --fox src/link.rs --terrain Cargo.toml")
                .unwrap();
        let query = query.replace("%7B", "{").replace("%7D", "}");
        assert_eq!(
            query,
            "?terrain=local/0/{z}/{x}.png&imagery=local/1/&fox=local/2/&terrain=local/3/Cargo.toml"
        );
        assert_eq!(local, ["src/", "src", "src/link.rs", "."].map(PathBuf::from));
        assert!(
            link("--terrain nowhere").unwrap_err().to_string().contains("nowhere does not exist")
        );
    }
}
