//! A glTF primitive's triangles and vertices.

use super::accessor::{Accessor, AccessorKey};
use super::document::File;
use super::json::Whole;
use super::materials::MaterialSource;
use super::{Ignored, Loaded, ModelError, malformed, schema};
use crate::MeshData;
use crate::assets::{MAP_COUNT, compact_indices};

/// Its accessors hold no data of their own, whether or not the file calls it required.
const DRACO: &str = "KHR_draco_mesh_compression";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Topology {
    List,
    Strip,
    Fan,
}

/// What makes a primitive's triangles.
pub(super) struct Triangles<'f> {
    topology: Topology,
    positions: Accessor<'f>,
    indices: Option<Accessor<'f>>,
}

impl<'f> Triangles<'f> {
    /// `None` for a primitive that has none, which is then listed as ignored.
    pub fn of(file: &'f File, source: &schema::Primitive, part: &str) -> Loaded<Option<Self>> {
        let ignore = |what| {
            file.ignore(what);
            Ok(None)
        };
        let Some(&positions) = source.attributes.get("POSITION") else {
            return ignore(Ignored::EmptyPrimitives);
        };
        let topology = match source.mode.map_or(4, Whole::get) {
            0 => return ignore(Ignored::Points),
            1..=3 => return ignore(Ignored::Lines),
            4 => Topology::List,
            5 => Topology::Strip,
            6 => Topology::Fan,
            mode => return Err(malformed(part, format!("{mode} is not a mode"))),
        };
        file.check_extensions(&source.extensions)?;
        let positions = Accessor::new(file, positions, &[3], part)?;
        if !positions.has_data() && source.extensions.names().any(|name| name == DRACO) {
            return Err(ModelError::UnsupportedExtension(DRACO.into()));
        }
        let indices = source.indices.map(|at| Accessor::new(file, at, &[1], part)?.of_integers());
        let indices = indices.transpose()?;
        if indices.as_ref().unwrap_or(&positions).count < 3 {
            return ignore(Ignored::EmptyPrimitives);
        }
        Ok(Some(Self { topology, positions, indices }))
    }
}

/// A vertex attribute, and the morph targets that displace it, with their weights.
struct Attribute<'f> {
    base: Accessor<'f>,
    targets: Vec<(f32, Accessor<'f>)>,
    /// Whether a number that is not finite is an error. If not, its item is zero.
    is_needed: bool,
}

impl Attribute<'_> {
    fn read<const N: usize>(&self, vertices: &[u32]) -> Loaded<Vec<[f32; N]>> {
        let rows = || vertices.iter().map(|&vertex| vertex as usize);
        let read = |accessor: &Accessor| {
            if self.is_needed {
                return accessor.floats::<N>(rows());
            }
            let or_zero =
                |item: [f32; N]| if item.iter().all(|x| x.is_finite()) { item } else { [0.0; N] };
            Ok(rows().map(|row| or_zero(accessor.float(row))).collect())
        };
        let mut items = read(&self.base)?;
        for (weight, target) in &self.targets {
            let steps = read(target)?.into_flattened();
            items
                .as_flattened_mut()
                .iter_mut()
                .zip(steps)
                .for_each(|(x, step)| *x += weight * step);
        }
        Ok(items)
    }
}

/// A primitive that has been checked, but not decoded. Most attributes are absent, hence the boxes.
pub(super) struct Primitive<'f> {
    part: String,
    topology: Topology,
    indices: Option<Accessor<'f>>,
    positions: Attribute<'f>,
    normals: Option<Box<Attribute<'f>>>,
    tangents: Option<Box<Attribute<'f>>>,
    colors: Option<Box<Attribute<'f>>>,
    uvs: [Option<Box<Attribute<'f>>>; MAP_COUNT],
    /// Each set of four joints, with its weights.
    influences: Vec<[Accessor<'f>; 2]>,
}

/// Equal for primitives that decode to the same mesh.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct PrimitiveKey {
    topology: Topology,
    indices: Option<AccessorKey>,
    /// With the bits of each accessor's weight.
    attributes: Vec<Vec<(u32, AccessorKey)>>,
    influences: Vec<AccessorKey>,
}

/// How a node shows a primitive.
#[derive(Clone, Copy)]
pub(super) struct Usage<'a> {
    pub material: &'a MaterialSource,
    pub morph_weights: &'a [f32],
    pub is_skinned: bool,
}

impl<'f> Primitive<'f> {
    pub fn plan(
        file: &'f File,
        source: &schema::Primitive,
        Triangles { topology, positions, indices }: Triangles<'f>,
        usage: Usage,
        part: &str,
    ) -> Loaded<Self> {
        let count = positions.count;
        let accessor = |attributes: &schema::Attributes, name: &str, widths: &[usize]| {
            let Some(&index) = attributes.get(name) else { return Ok(None) };
            let accessor = Accessor::new(file, index, widths, part)?;
            if accessor.count != count {
                return Err(malformed(
                    part,
                    format!("its {name} has {} items for {count} vertices", accessor.count),
                ));
            }
            Ok(Some(accessor))
        };
        let morph = |base, name: &str, widths: &[usize], is_needed| -> Loaded<Attribute<'f>> {
            let mut targets = Vec::new();
            let weighted =
                source.targets.iter().flat_map(|all| all.iter()).zip(usage.morph_weights);
            for (target, &weight) in weighted.filter(|(_, weight)| **weight != 0.0) {
                targets.extend(accessor(target, name, widths)?.map(|target| (weight, target)));
            }
            Ok(Attribute { base, targets, is_needed })
        };
        let attribute = |name: &str, widths: &[usize], is_needed| {
            let base = accessor(&source.attributes, name, widths)?;
            base.map(|base| morph(base, name, widths, is_needed).map(Box::new)).transpose()
        };

        let mut uvs = [const { None }; MAP_COUNT];
        for (uvs, set) in uvs.iter_mut().zip(usage.material.uv_sets()) {
            let Some(set) = set else { continue };
            let is_used = usage.material.used_uv_sets().any(|used| used == set);
            *uvs = attribute(&format!("TEXCOORD_{set}"), &[2], is_used)?;
            if is_used && uvs.is_none() {
                file.ignore(Ignored::MissingCoordinates);
            }
        }
        let mut influences = Vec::new();
        for set in (0..).take_while(|_| usage.is_skinned) {
            let of_set = |name| accessor(&source.attributes, &format!("{name}_{set}"), &[4]);
            let Some(joints) = of_set("JOINTS")? else { break };
            let weights = of_set("WEIGHTS")?
                .ok_or_else(|| malformed(part, "it has joints without weights"))?;
            influences.push([joints.of_integers()?, weights]);
        }
        Ok(Self {
            part: part.into(),
            topology,
            indices,
            positions: morph(positions, "POSITION", &[3], true)?,
            normals: attribute("NORMAL", &[3], true)?,
            // Exporters leave the tangents of degenerate triangles undefined. Targets have no `w`.
            tangents: attribute("TANGENT", &[4, 3], false)?,
            colors: attribute("COLOR_0", &[4, 3], true)?,
            uvs,
            influences,
        })
    }

    pub fn is_skinned(&self) -> bool {
        !self.influences.is_empty()
    }

    pub fn key(&self) -> PrimitiveKey {
        let keys = |attribute: Option<&Attribute>| {
            let weighted =
                |(weight, accessor): (f32, &Accessor)| (weight.to_bits(), accessor.key());
            attribute.into_iter().flat_map(weighted_accessors).map(weighted).collect()
        };
        PrimitiveKey {
            topology: self.topology,
            indices: self.indices.as_ref().map(Accessor::key),
            attributes: self.attributes().map(keys).collect(),
            influences: self.influences.as_flattened().iter().map(Accessor::key).collect(),
        }
    }

    /// The most numbers that decoding it reads or writes.
    pub fn cost(&self) -> u64 {
        let corners = self.indices.as_ref().unwrap_or(&self.positions.base).count as u64;
        let morphed = self.attributes().flatten().flat_map(weighted_accessors).map(|pair| pair.1);
        let width: usize =
            morphed.chain(self.influences.as_flattened()).map(|each| each.width).sum();
        let indices = if self.topology == Topology::List { corners } else { 3 * corners };
        indices + corners.min(self.positions.base.count as u64) * width as u64
    }

    /// Only the vertices that its triangles use are read, since many primitives may share a buffer.
    pub fn decode(&self, file: &File) -> Loaded<MeshData> {
        let count = self.positions.base.count;
        let mut corners: Vec<_> = match &self.indices {
            Some(indices) => (0..indices.count).map(|row| indices.integer::<1>(row)[0]).collect(),
            None => (0..count as u32).collect(),
        };
        let vertices = compact_indices(&mut corners);
        if let Some(highest) = vertices.last().filter(|&&highest| highest as usize >= count) {
            let problem = format!("its indices hold {highest}, but there are {count} vertices");
            return Err(malformed(&self.part, problem));
        }
        fn read<const N: usize>(
            from: &Option<Box<Attribute>>,
            vertices: &[u32],
        ) -> Loaded<Vec<[f32; N]>> {
            from.as_ref().map_or(Ok(Vec::new()), |attribute| attribute.read(vertices))
        }
        let mut mesh =
            MeshData::new(self.positions.read(&vertices)?, triangle_list(self.topology, corners));
        mesh.normals = read(&self.normals, &vertices)?;
        mesh.tangents = read(&self.tangents, &vertices)?;
        mesh.colors = read(&self.colors, &vertices)?;
        if self.colors.as_ref().is_some_and(|colors| colors.base.width == 3) {
            mesh.colors.iter_mut().for_each(|color| color[3] = 1.0);
        }
        let sets = [&mut mesh.uvs, &mut mesh.second_uvs].into_iter().chain(&mut mesh.extra_uvs);
        for (uvs, source) in sets.zip(&self.uvs) {
            *uvs = read(source, &vertices)?;
        }
        if self.is_skinned() {
            self.read_influences(file, &vertices, &mut mesh);
        }
        mesh.validate().map_err(|error| malformed(&self.part, error))?;
        Ok(mesh)
    }

    /// Keeps each vertex's four heaviest joints.
    fn read_influences(&self, file: &File, vertices: &[u32], mesh: &mut MeshData) {
        let (mut all, mut any_dropped) = (Vec::new(), false);
        for row in vertices.iter().map(|&vertex| vertex as usize) {
            all.clear();
            for [joints, weights] in &self.influences {
                all.extend(joints.integer::<4>(row).into_iter().zip(weights.float::<4>(row)));
            }
            if all.len() > 4 {
                all.sort_by(|a, b| b.1.total_cmp(&a.1));
                any_dropped |= all[4].1 > 0.0;
            }
            let weights: [f32; 4] = std::array::from_fn(|slot| all[slot].1);
            // Exporters leave vertices that nobody painted without weight; they follow a joint.
            mesh.weights.push(if weights == [0.0; 4] { [1.0, 0.0, 0.0, 0.0] } else { weights });
            mesh.joints
                .push(std::array::from_fn(|slot| all[slot].0.try_into().unwrap_or(u16::MAX)));
        }
        if any_dropped {
            file.ignore(Ignored::ExtraJoints);
        }
    }

    fn attributes(&self) -> impl Iterator<Item = Option<&Attribute<'f>>> {
        let optional = [&self.normals, &self.tangents, &self.colors].into_iter().chain(&self.uvs);
        std::iter::once(Some(&self.positions)).chain(optional.map(Option::as_deref))
    }
}

fn weighted_accessors<'a, 'f>(
    attribute: &'a Attribute<'f>,
) -> impl Iterator<Item = (f32, &'a Accessor<'f>)> {
    let targets = attribute.targets.iter().map(|(weight, target)| (*weight, target));
    std::iter::once((1.0, &attribute.base)).chain(targets)
}

fn triangle_list(topology: Topology, indices: Vec<u32>) -> Vec<u32> {
    let corners = match topology {
        Topology::List => return indices,
        Topology::Strip => |at: usize| [at, at + 1 + at % 2, at + 2 - at % 2],
        Topology::Fan => |at: usize| [0, at + 1, at + 2],
    };
    (0..indices.len() - 2).flat_map(corners).map(|corner| indices[corner]).collect()
}
