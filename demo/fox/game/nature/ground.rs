//! The ground's layers. Grass, sand and snow follow the terrain's colour, whether that is imagery or painted by height.

use geo_terrain::{Climate, Landscape};
use glam::{Vec3, vec3};
use render_deferred::{Ground, GroundLayer, GroundTexture, Water};

use super::Region;

const SOIL: Vec3 = vec3(0.27, 0.175, 0.11);
const STONE: Vec3 = vec3(0.36, 0.29, 0.215);
const BRUSH: Vec3 = vec3(0.05, 0.06, 0.03);
const TURF: Vec3 = vec3(0.1, 0.145, 0.04);
const SAND: Vec3 = vec3(0.42, 0.35, 0.23);
const HAY: Vec3 = vec3(0.2, 0.18, 0.07);
const CANOPY: Vec3 = vec3(0.022, 0.045, 0.02);
/// Pale beds are buff and dark ones rusty.
const RUSTY: Vec3 = vec3(0.95, 1.2, 1.35);
/// In degrees. Steeper ground is bare rock.
const GENTLE: f32 = 35.0;
/// In metres. Imagery is dark where it shows treetops, which the ground beneath them is not, so nearby it is painted over.
const NEARBY: f32 = 400.0;

/// In metres.
const HIGHEST_GROUND: f32 = 8850.0;

pub fn layers(
    Region { climate, follows_imagery, has_imagery, .. }: Region,
    is_fine: bool,
) -> Ground {
    let mut layers = if climate.lowland == Landscape::Desert {
        desert(climate, is_fine)
    } else {
        green(climate, is_fine)
    };
    let mut snow =
        GroundLayer::new(GroundTexture::Snow).painted(vec3(0.82, 0.85, 0.9)).on_slopes(0.0..=48.0);
    snow.lightness = 0.76..=1.0;
    // Loose rocks ask for this one by their material.
    let mut boulders = GroundLayer::new(GroundTexture::Rock);
    (boulders.channel, boulders.size, boulders.relief, boulders.absorbency) =
        (Some(0), 2.0, 2.0, 0.9);
    (boulders.bedding, boulders.contrast) = (0.8, Vec3::splat(1.4));
    layers.extend((is_fine || climate.snow_line < HIGHEST_GROUND).then_some(snow));
    if has_imagery && !follows_imagery {
        paint_over(&mut layers, climate);
    }
    layers.extend(is_fine.then_some(boulders));
    let mut ground = Ground::new(layers);
    ground.water = Some(Water::default());
    ground
}

/// Makes a chosen landscape's grass or snow lie whatever the imagery shows.
fn paint_over(layers: &mut Vec<GroundLayer>, climate: Climate) {
    let is_snowy = climate.landscape(0.0) == Landscape::Snow;
    layers.retain_mut(|layer| match layer.texture {
        GroundTexture::Grass => {
            (layer.greenness, layer.paint) = (-1.0..=2.0, 0.9);
            climate.lowland != Landscape::Desert
        }
        GroundTexture::Snow => {
            layer.lightness = 0.0..=1.0;
            is_snowy
        }
        _ => true,
    });
}

/// Gravel as large as trees, of which only the highest stones show. It stands for those too far off to draw.
fn distant_trees(climate: Climate, color: Vec3, weight: f32) -> GroundLayer {
    let mut trees = GroundLayer::new(GroundTexture::Gravel).on_slopes(0.0..=GENTLE).patchy(0.4);
    (trees.size, trees.relief, trees.weight, trees.distances) =
        (128.0, 0.3, weight, 250.0..=f32::INFINITY);
    (trees.color, trees.paint, trees.heights) = (color, 0.8, f32::NEG_INFINITY..=climate.tree_line);
    trees
}

fn desert(climate: Climate, is_fine: bool) -> Vec<GroundLayer> {
    let mut cliffs = GroundLayer::new(GroundTexture::Rock);
    (cliffs.contrast, cliffs.bedding, cliffs.relief) = (RUSTY, 1.0, 0.7);
    let underfoot = |texture, color| {
        let mut layer = GroundLayer::new(texture).on_slopes(0.0..=GENTLE);
        (layer.color, layer.paint, layer.bedding, layer.distances) =
            (color, 0.7, 0.3, 0.0..=NEARBY);
        layer
    };
    let mut gravel = underfoot(GroundTexture::Gravel, SOIL);
    (gravel.contrast, gravel.absorbency) = (vec3(1.7, 2.0, 2.25), 1.0);
    gravel.relief = 1.3;
    let mut bedrock = underfoot(GroundTexture::Rock, STONE).patchy(0.68).on_slopes(0.0..=18.0);
    (bedrock.contrast, bedrock.relief, bedrock.size) = (Vec3::splat(0.8), 1.8, 5.0);
    let mut brush = distant_trees(climate, BRUSH, 0.3);
    (brush.bedding, brush.greenness) = (0.6, -0.06..=2.0);
    let mut oasis = underfoot(GroundTexture::Grass, TURF);
    oasis.greenness = 0.2..=2.0;
    if is_fine { vec![cliffs, gravel, bedrock, brush, oasis] } else { vec![cliffs, gravel, brush] }
}

fn green(climate: Climate, is_fine: bool) -> Vec<GroundLayer> {
    let mut cliffs = GroundLayer::new(GroundTexture::Rock);
    (cliffs.bedding, cliffs.contrast) = (0.0, Vec3::splat(1.6));
    let mut scree = GroundLayer::new(GroundTexture::Gravel).on_slopes(0.0..=GENTLE);
    (scree.color, scree.paint, scree.distances) = (vec3(0.17, 0.135, 0.09), 0.65, 0.0..=NEARBY);
    let mut sand = GroundLayer::new(GroundTexture::Sand).painted(SAND).on_slopes(0.0..=16.0);
    (sand.lightness, sand.heights) = (0.36..=1.0, f32::NEG_INFINITY..=120.0);
    let mut grass =
        GroundLayer::new(GroundTexture::Grass).on_slopes(0.0..=GENTLE + 7.0).patchy(0.2);
    (grass.color, grass.paint, grass.greenness) = (TURF, 0.45, 0.09..=2.0);
    let mut woods = distant_trees(
        climate,
        CANOPY,
        if climate.lowland == Landscape::Forest { 0.9 } else { 0.12 },
    );
    (woods.greenness, woods.slopes) = (0.09..=2.0, 0.0..=GENTLE + 7.0);
    let mut hay = grass.clone().patchy(0.55);
    (hay.color, hay.paint, hay.weight, hay.size) = (HAY, 0.6, 0.8, 4.0);
    if is_fine { vec![cliffs, scree, sand, grass, hay, woods] } else { vec![cliffs, grass, woods] }
}
