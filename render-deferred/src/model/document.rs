//! A glTF document, whose objects and buffers are read only when something drawn needs them.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::json::{self, Extensions, Whole};
use super::limits::Budget;
use super::schema::{Asset, Buffer, BufferView, Header, Item, Root};
use super::uri::{Fetcher, Reader};
use super::{Ignored, Loaded, ModelError, container, extensions, malformed};

/// The index of each item that a sparse accessor replaces, and that of its value, in order.
pub(super) type SparseTable = Rc<[(u32, u32)]>;

pub(super) struct File<'a> {
    pub root: Root<'a>,
    pub budget: Budget,
    /// By accessor.
    pub sparse_tables: RefCell<HashMap<usize, SparseTable>>,
    /// By buffer view.
    #[cfg(feature = "draco")]
    pub draco_meshes: Vec<OnceCell<Box<super::draco::Decoded>>>,
    #[cfg(feature = "meshopt")]
    pub inflated_views: Vec<OnceCell<Vec<u8>>>,
    binary: Option<&'a [u8]>,
    buffers: Vec<OnceCell<Rc<Vec<u8>>>>,
    fetcher: RefCell<Fetcher<'a>>,
    essential_extensions: BTreeSet<String>,
    ignored: RefCell<BTreeSet<Ignored>>,
}

impl<'a> File<'a> {
    pub fn parse(bytes: &'a [u8], read: &'a mut Reader<'a>) -> Loaded<Self> {
        let budget = Budget::default();
        budget.add_file(bytes.len())?;
        let (text, binary) = container::split(bytes)?;
        let root = parse_root(text)?;
        let file = Self {
            budget,
            sparse_tables: RefCell::default(),
            #[cfg(feature = "draco")]
            draco_meshes: root.buffer_views.iter().map(|_| OnceCell::new()).collect(),
            #[cfg(feature = "meshopt")]
            inflated_views: vec![OnceCell::new(); root.buffer_views.len()],
            binary,
            buffers: vec![OnceCell::new(); root.buffers.len()],
            fetcher: RefCell::new(Fetcher::new(read)),
            essential_extensions: extensions::essential(&root)?,
            ignored: RefCell::default(),
            root,
        };
        let listed = file.root.extensions_used.iter().chain(&*file.root.extensions_required);
        let names = listed.map(String::as_str).chain(file.root.extensions.names());
        names.for_each(|name| file.note_extension(name));
        Ok(file)
    }

    /// The object that `referrer` names, which is to be drawn.
    pub fn get<T: Item>(&self, index: Whole, referrer: &str) -> Loaded<&T> {
        self.item(self.index::<T>(index, referrer)?)
    }

    /// The object at an index within its list, which is to be drawn.
    pub fn item<T: Item>(&self, index: usize) -> Loaded<&T> {
        let check = |item: &T| self.check_extensions(item.extensions());
        T::all(&self.root)[index].get(|| format!("{}[{index}]", T::LIST), check)
    }

    /// An object that may not be drawn. If it is, the caller checks its extensions.
    pub fn peek<T: Item>(&self, index: usize) -> Loaded<&T> {
        T::all(&self.root)[index].get(|| format!("{}[{index}]", T::LIST), |_| Ok(()))
    }

    /// Checks that the object which `referrer` names is there.
    pub fn index<T: Item>(&self, index: Whole, referrer: &str) -> Loaded<usize> {
        let index = index.get();
        if index < T::all(&self.root).len() {
            return Ok(index);
        }
        Err(malformed(referrer, format!("it names {}[{index}], which is missing", T::LIST)))
    }

    /// Lists or refuses the unknown extensions of an object that is drawn.
    pub fn check_extensions(&self, extensions: &Extensions) -> Loaded<()> {
        for name in extensions.names() {
            if self.essential_extensions.contains(name) {
                return Err(ModelError::UnsupportedExtension(name.into()));
            }
            self.note_extension(name);
        }
        Ok(())
    }

    pub fn ignore(&self, what: Ignored) {
        self.ignored.borrow_mut().insert(what);
    }

    pub fn ignored(&self) -> Vec<Ignored> {
        self.ignored.borrow().iter().cloned().collect()
    }

    /// A buffer view's bytes, and its stride or 0.
    pub fn view(&self, index: Whole, referrer: &str) -> Loaded<(&[u8], usize)> {
        let view: &BufferView = self.get(index, referrer)?;
        let part = format!("buffer view {}", index.get());
        let stride = view.byte_stride.map_or(0, Whole::get);
        #[cfg(feature = "meshopt")]
        if let Some(bytes) = super::meshopt::inflate(self, index.get(), view, &part)? {
            return Ok((bytes, stride));
        }
        Ok((self.span(view.buffer, [view.byte_offset, view.byte_length], &part)?, stride))
    }

    /// The bytes of a buffer at an offset, and of a length.
    pub fn span(&self, buffer: Whole, [offset, length]: [Whole; 2], part: &str) -> Loaded<&[u8]> {
        let bytes = self
            .buffer(buffer, part)?
            .get(offset.get()..)
            .and_then(|rest| rest.get(..length.get()));
        bytes.ok_or_else(|| malformed(part, "it runs past its buffer's end"))
    }

    /// The bytes behind the URI of `part`.
    pub fn fetch(&self, part: &str, uri: &str) -> Loaded<Rc<Vec<u8>>> {
        self.fetcher.borrow_mut().fetch(part, uri, &self.budget)
    }

    fn buffer(&self, index: Whole, referrer: &str) -> Loaded<&[u8]> {
        let buffer: &Buffer = self.get(index, referrer)?;
        let (part, loaded) = (|| format!("buffer {}", index.get()), &self.buffers[index.get()]);
        match (loaded.get(), &buffer.uri) {
            (Some(bytes), _) => Ok(bytes),
            (None, Some(uri)) => {
                let bytes = self.fetch(&part(), uri)?;
                Ok(loaded.get_or_init(|| bytes))
            }
            (None, None) => {
                let binary = self.binary.filter(|_| index.get() == 0);
                binary.ok_or_else(|| malformed(part(), "it has no data"))
            }
        }
    }

    fn note_extension(&self, name: &str) {
        if !extensions::is_honoured(name) {
            self.ignore(Ignored::Extension(name.into()));
        }
    }
}

fn parse_root(text: &[u8]) -> Loaded<Root<'_>> {
    let error = match serde_json::from_slice::<Root>(text) {
        Ok(root) => return check_version(&root.asset).map(|()| root),
        Err(error) => error,
    };
    if !error.is_data() {
        return Err(malformed("the file", format!("it is neither GLB nor JSON: {error}")));
    }
    if let too_large @ ModelError::TooLarge { .. } = json::fault("the file", &error) {
        return Err(too_large);
    }
    // Another version has another shape, and is the better reason to give.
    if let Ok(Header { asset }) = serde_json::from_slice(text) {
        check_version(&asset)?;
    }
    Err(malformed("the file", error))
}

fn check_version(asset: &Asset) -> Loaded<()> {
    let other = Some(&asset.version).filter(|version| version.split('.').next() != Some("2"));
    match other.or(asset.min_version.as_ref().filter(|&least| least != "2.0")) {
        Some(version) => {
            Err(malformed("the file", format!("it is glTF {version}; only 2.0 is supported")))
        }
        None => Ok(()),
    }
}
