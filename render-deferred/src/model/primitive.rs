//! A glTF primitive's triangles and vertices.

use super::accessor::{Accessor, AccessorKey};
use super::document::File;
use super::extensions::DRACO;
use super::json::Whole;
use super::materials::MaterialSource;
use super::{Ignored, Loaded, ModelError, malformed, morphs, schema};
use crate::MeshData;
use crate::assets::{MAP_COUNT, compact_indices};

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
        if !source.attributes.contains_key("POSITION") {
            return ignore(Ignored::EmptyPrimitives);
        }
        let topology = match source.mode.map_or(4, Whole::get) {
            0 => return ignore(Ignored::Points),
            1..=3 => return ignore(Ignored::Lines),
            4 => Topology::List,
            5 => Topology::Strip,
            6 => Topology::Fan,
            mode => return Err(malformed(part, format!("{mode} is not a mode"))),
        };
        file.check_extensions(&source.extensions)?;
        let positions = vertex_accessor(file, source, "POSITION", &[3], part)?
            .expect("it is among the attributes");
        // Draco's accessors hold no data of their own, whether or not the file calls it required.
        if !positions.has_data() && source.extensions.names().any(|name| name == DRACO) {
            return Err(ModelError::UnsupportedExtension(DRACO.into()));
        }
        let indices = source.indices.map(|at| Accessor::new(file, at, &[1], part)?.of_integers());
        let indices = indices.transpose()?;
        #[cfg(feature = "draco")]
        let (topology, indices) = match super::draco::indices(file, source, part)? {
            Some(decoded) => (Topology::List, Some(decoded)),
            None => (topology, indices),
        };
        if indices.as_ref().unwrap_or(&positions).count < 3 {
            return ignore(Ignored::EmptyPrimitives);
        }
        Ok(Some(Self { topology, positions, indices }))
    }
}

fn vertex_accessor<'f>(
    file: &'f File,
    source: &schema::Primitive,
    name: &str,
    widths: &[usize],
    part: &str,
) -> Loaded<Option<Accessor<'f>>> {
    let accessor =
        source.attributes.get(name).map(|&index| Accessor::new(file, index, widths, part));
    #[cfg(feature = "draco")]
    let accessor =
        accessor.map(|accessor| super::draco::attribute(file, source, name, accessor?, part));
    accessor.transpose()
}

/// A vertex attribute. Colours and coordinates are not morphed on the GPU, so their targets stand at the default weights.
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
    targets: Vec<morphs::Target<'f>>,
}

/// Equal for primitives that decode to the same mesh.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct PrimitiveKey {
    topology: Topology,
    indices: Option<AccessorKey>,
    /// With the bits of each accessor's weight.
    attributes: Vec<Vec<(u32, AccessorKey)>>,
    influences: Vec<AccessorKey>,
    targets: Vec<Option<AccessorKey>>,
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
        let counted = |accessor: Option<Accessor<'f>>, name: &str| match accessor {
            Some(it) if it.count != count => Err(malformed(
                part,
                format!("its {name} has {} items for {count} vertices", it.count),
            )),
            accessor => Ok(accessor),
        };
        let accessor = |name: &str, widths: &[usize]| {
            counted(vertex_accessor(file, source, name, widths, part)?, name)
        };
        let offsets = |target: &schema::Attributes, name: &str, widths: &[usize]| {
            counted(
                target
                    .get(name)
                    .map(|&index| Accessor::new(file, index, widths, part))
                    .transpose()?,
                name,
            )
        };
        let all_targets = || source.targets.iter().flat_map(|all| all.iter());
        let attribute =
            |name: &str, widths: &[usize], is_needed| -> Loaded<Option<Box<Attribute<'f>>>> {
                let Some(base) = accessor(name, widths)? else { return Ok(None) };
                let (mut targets, is_baked) = (Vec::new(), !["NORMAL", "TANGENT"].contains(&name));
                for (target, &weight) in all_targets()
                    .zip(usage.morph_weights)
                    .filter(|(_, weight)| is_baked && **weight != 0.0)
                {
                    targets.extend(offsets(target, name, widths)?.map(|target| (weight, target)));
                }
                Ok(Some(Box::new(Attribute { base, targets, is_needed })))
            };
        let target = |it| {
            Ok([
                offsets(it, "POSITION", &[3])?,
                offsets(it, "NORMAL", &[3])?,
                offsets(it, "TANGENT", &[3, 4])?,
            ])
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
            let of_set = |name| accessor(&format!("{name}_{set}"), &[4]);
            let Some(joints) = of_set("JOINTS")? else { break };
            let weights = of_set("WEIGHTS")?
                .ok_or_else(|| malformed(part, "it has joints without weights"))?;
            influences.push([joints.of_integers()?, weights]);
        }
        Ok(Self {
            part: part.into(),
            topology,
            indices,
            positions: Attribute { base: positions, targets: Vec::new(), is_needed: true },
            targets: all_targets().map(target).collect::<Loaded<_>>()?,
            normals: attribute("NORMAL", &[3], true)?,
            // Exporters leave the tangents of degenerate triangles undefined.
            tangents: attribute("TANGENT", &[4, 3], false)?,
            colors: attribute("COLOR_0", &[4, 3], true)?,
            uvs,
            influences,
        })
    }

    pub fn target_count(&self) -> usize {
        self.targets.len()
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
            targets: self
                .targets
                .as_flattened()
                .iter()
                .map(|it| it.as_ref().map(Accessor::key))
                .collect(),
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
        let vertices = corners.min(self.positions.base.count as u64);
        indices
            + vertices * width as u64
            + self.targets.iter().map(|it| morphs::cost(it, vertices)).sum::<u64>()
    }

    /// Only the vertices that its triangles use are read, since many primitives may share a buffer.
    pub fn decode(&self) -> Loaded<MeshData> {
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
            self.read_influences(&vertices, &mut mesh);
        }
        mesh.morph_targets =
            self.targets.iter().map(|it| morphs::decode(it, &vertices)).collect::<Loaded<_>>()?;
        mesh.validate().map_err(|error| malformed(&self.part, error))?;
        Ok(mesh)
    }

    fn read_influences(&self, vertices: &[u32], mesh: &mut MeshData) {
        let rows = || vertices.iter().map(|&vertex| vertex as usize);
        for [joints, weights] in &self.influences {
            mesh.extra_joints.push(
                rows()
                    .map(|row| joints.integer(row).map(|it| it.try_into().unwrap_or(u16::MAX)))
                    .collect(),
            );
            mesh.extra_weights.push(rows().map(|row| weights.float(row)).collect());
        }
        (mesh.joints, mesh.weights) = (mesh.extra_joints.remove(0), mesh.extra_weights.remove(0));
        // Exporters leave vertices that nobody painted without weight; they follow a joint.
        for (vertex, weights) in mesh.weights.iter_mut().enumerate() {
            if *weights == [0.0; 4] && mesh.extra_weights.iter().all(|set| set[vertex] == [0.0; 4])
            {
                weights[0] = 1.0;
            }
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
