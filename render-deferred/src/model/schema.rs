//! The properties of glTF 2.0 that the loader reads, under the specification's names.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::json::{Extensions, Lazy, List, Whole};

/// Declares objects. A property is required unless it is an `Option` or marked `default`.
macro_rules! objects {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$how:meta])* $field:ident: $ty:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase", expecting = "an object")]
        pub(super) struct $name {
            $($(#[$how])* pub $field: $ty,)*
        }
    )*};
}

/// An object that others name by its index in a top-level list.
pub(super) trait Item: DeserializeOwned {
    const LIST: &'static str;

    fn all<'r, 'a>(root: &'r Root<'a>) -> &'r [Lazy<'a, Self>];

    fn extensions(&self) -> &Extensions;
}

/// Declares the root object, with these top-level lists.
macro_rules! root {
    ($($field:ident as $list:literal: $item:ident,)*) => {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase", expecting = "an object")]
        pub(super) struct Root<'a> {
            pub asset: Asset,
            pub scene: Option<Whole>,
            #[serde(default)]
            pub extensions_used: List<String>,
            #[serde(default)]
            pub extensions_required: List<String>,
            #[serde(default)]
            pub extensions: Extensions,
            $(
                #[serde(default, borrow)]
                pub $field: List<Lazy<'a, $item>>,
            )*
        }

        impl Root<'_> {
            /// The JSON of every item of every list.
            pub fn item_texts(&self) -> impl Iterator<Item = &str> {
                std::iter::empty()$(.chain(self.$field.iter().map(Lazy::text)))*
            }
        }

        $(impl Item for $item {
            const LIST: &'static str = $list;

            fn all<'r, 'a>(root: &'r Root<'a>) -> &'r [Lazy<'a, Self>] {
                &root.$field
            }

            fn extensions(&self) -> &Extensions {
                &self.extensions
            }
        })*
    };
}

root! {
    scenes as "scenes": Scene,
    nodes as "nodes": Node,
    meshes as "meshes": Mesh,
    cameras as "cameras": Camera,
    skins as "skins": Skin,
    materials as "materials": Material,
    textures as "textures": Texture,
    samplers as "samplers": Sampler,
    animations as "animations": Animation,
    accessors as "accessors": Accessor,
    buffer_views as "bufferViews": BufferView,
    images as "images": Image,
    buffers as "buffers": Buffer,
}

pub(super) type Attributes = BTreeMap<String, Whole>;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum AlphaMode {
    #[default]
    Opaque,
    Mask,
    Blend,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Interpolation {
    Step,
    #[default]
    Linear,
    CubicSpline,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Shape {
    Scalar,
    Vec2,
    Vec3,
    Vec4,
    Mat2,
    Mat3,
    Mat4,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum LightKind {
    Directional,
    Point,
    Spot,
}

objects! {
    /// What every version's root has.
    struct Header {
        asset: Asset,
    }

    struct Asset {
        version: String,
        min_version: Option<String>,
    }

    struct Scene {
        #[serde(default)] nodes: List<Whole>,
        #[serde(default)] extensions: Extensions,
    }

    struct Node {
        name: Option<String>,
        #[serde(default)] children: List<Whole>,
        matrix: Option<Box<[f32; 16]>>,
        translation: Option<[f32; 3]>,
        rotation: Option<[f32; 4]>,
        scale: Option<[f32; 3]>,
        mesh: Option<Whole>,
        skin: Option<Whole>,
        camera: Option<Whole>,
        weights: Option<List<f32>>,
        #[serde(default)] extensions: Extensions,
    }

    struct Camera {
        perspective: Option<Perspective>,
        orthographic: Option<Orthographic>,
        #[serde(default)] extensions: Extensions,
    }

    struct Perspective {
        yfov: f32,
        znear: f32,
    }

    struct Orthographic {
        ymag: f32,
        znear: f32,
        zfar: f32,
    }

    /// `KHR_lights_punctual`, on the root.
    struct Lights {
        #[serde(default)] lights: List<Light>,
    }

    /// The same, on a node.
    struct NodeLight {
        light: Whole,
    }

    struct Light {
        #[serde(rename = "type")] kind: LightKind,
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
        range: Option<f32>,
        #[serde(default)] spot: Spot,
    }

    #[derive(Default)]
    struct Spot {
        #[serde(default)] inner_cone_angle: f32,
        outer_cone_angle: Option<f32>,
    }

    /// `KHR_node_visibility`.
    struct Visibility {
        visible: Option<bool>,
    }

    /// `EXT_mesh_gpu_instancing`.
    struct Instancing {
        attributes: Attributes,
    }

    struct Mesh {
        #[serde(default)] primitives: List<Primitive>,
        #[serde(default)] weights: List<f32>,
        #[serde(default)] extensions: Extensions,
    }

    struct Primitive {
        attributes: Attributes,
        indices: Option<Whole>,
        material: Option<Whole>,
        mode: Option<Whole>,
        targets: Option<List<Attributes>>,
        #[serde(default)] extensions: Extensions,
    }

    struct Skin {
        joints: List<Whole>,
        inverse_bind_matrices: Option<Whole>,
        #[serde(default)] extensions: Extensions,
    }

    #[derive(Default)]
    struct Material {
        pbr_metallic_roughness: Option<MetallicRoughness>,
        normal_texture: Option<TextureInfo>,
        occlusion_texture: Option<TextureInfo>,
        emissive_texture: Option<TextureInfo>,
        #[serde(default)] emissive_factor: [f32; 3],
        #[serde(default)] alpha_mode: AlphaMode,
        alpha_cutoff: Option<f32>,
        #[serde(default)] double_sided: bool,
        #[serde(default)] extensions: Extensions,
    }

    #[derive(Default)]
    struct MetallicRoughness {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureInfo>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureInfo>,
        #[serde(default)] extensions: Extensions,
    }

    /// `KHR_materials_pbrSpecularGlossiness`.
    struct SpecularGlossiness {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<TextureInfo>,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<TextureInfo>,
    }

    /// `KHR_materials_emissive_strength`.
    struct EmissiveStrength {
        emissive_strength: Option<f32>,
    }

    /// With the normal map's `scale` and the occlusion map's `strength`.
    struct TextureInfo {
        index: Whole,
        #[serde(default)] tex_coord: Whole,
        scale: Option<f32>,
        strength: Option<f32>,
        #[serde(default)] extensions: Extensions,
    }

    /// `KHR_texture_transform`.
    #[derive(Default)]
    struct TextureTransform {
        #[serde(default)] offset: [f32; 2],
        #[serde(default)] rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<Whole>,
    }

    /// Also the shape of `EXT_texture_webp` and `KHR_texture_basisu`.
    struct Texture {
        source: Option<Whole>,
        sampler: Option<Whole>,
        #[serde(default)] extensions: Extensions,
    }

    #[derive(Default)]
    struct Sampler {
        mag_filter: Option<Whole>,
        min_filter: Option<Whole>,
        wrap_s: Option<Whole>,
        wrap_t: Option<Whole>,
        #[serde(default)] extensions: Extensions,
    }

    struct Image {
        uri: Option<String>,
        buffer_view: Option<Whole>,
        #[serde(default)] extensions: Extensions,
    }

    struct Animation {
        name: Option<String>,
        #[serde(default)] channels: List<Channel>,
        #[serde(default)] samplers: List<AnimationSampler>,
        #[serde(default)] extensions: Extensions,
    }

    struct Channel {
        sampler: Whole,
        target: Target,
    }

    struct Target {
        node: Option<Whole>,
        path: String,
        #[serde(default)] extensions: Extensions,
    }

    struct AnimationSampler {
        input: Whole,
        output: Whole,
        #[serde(default)] interpolation: Interpolation,
    }

    struct Accessor {
        buffer_view: Option<Whole>,
        #[serde(default)] byte_offset: Whole,
        component_type: Whole,
        #[serde(default)] normalized: bool,
        count: Whole,
        #[serde(rename = "type")] shape: Shape,
        sparse: Option<Sparse>,
        #[serde(default)] extensions: Extensions,
    }

    struct Sparse {
        count: Whole,
        indices: SparseIndices,
        values: SparseValues,
    }

    struct SparseIndices {
        buffer_view: Whole,
        #[serde(default)] byte_offset: Whole,
        component_type: Whole,
    }

    struct SparseValues {
        buffer_view: Whole,
        #[serde(default)] byte_offset: Whole,
    }

    struct BufferView {
        buffer: Whole,
        #[serde(default)] byte_offset: Whole,
        byte_length: Whole,
        byte_stride: Option<Whole>,
        #[serde(default)] extensions: Extensions,
    }

    struct Buffer {
        uri: Option<String>,
        #[serde(default)] extensions: Extensions,
    }
}
