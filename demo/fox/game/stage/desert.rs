//! The ground of the Colorado Plateau.

use glam::{Vec3, vec3};
use render_deferred::{Ground, GroundLayer, GroundTexture};

const SOIL: Vec3 = vec3(0.25, 0.165, 0.11);
const STONE: Vec3 = vec3(0.32, 0.26, 0.2);
const BRUSH: Vec3 = vec3(0.075, 0.075, 0.04);
/// Pale beds are buff and dark ones rusty.
const RUSTY: Vec3 = vec3(0.95, 1.2, 1.35);
/// In degrees. Steeper ground is bare, bedded rock.
const GENTLE: f32 = 34.0;
/// In metres. Imagery is dark where it shows treetops, which the ground beneath them is not, so nearby it is painted over.
const NEARBY: f32 = 400.0;

pub fn ground() -> Ground {
    let mut cliffs = GroundLayer::new(GroundTexture::Rock);
    (cliffs.contrast, cliffs.bedding, cliffs.relief) = (RUSTY, 1.0, 0.4);

    let underfoot = |texture, color| {
        let mut layer = GroundLayer::new(texture).on_slopes(0.0..=GENTLE);
        (layer.color, layer.paint, layer.bedding, layer.distances) =
            (color, 0.7, 1.0, 0.0..=NEARBY);
        layer
    };
    let mut gravel = underfoot(GroundTexture::Gravel, SOIL);
    (gravel.contrast, gravel.absorbency) = (vec3(1.2, 1.5, 1.75), 1.0);
    let bedrock = underfoot(GroundTexture::Rock, STONE).patchy(0.55);

    // Gravel as large as bushes, of which only the highest stones show.
    let mut brush = GroundLayer::new(GroundTexture::Gravel).on_slopes(0.0..=GENTLE).patchy(0.45);
    (brush.size, brush.relief, brush.weight, brush.distances) =
        (128.0, 0.0, 0.3, 60.0..=f32::INFINITY);
    (brush.color, brush.paint, brush.bedding) = (BRUSH, 0.75, 1.0);
    Ground::new(vec![cliffs, gravel, bedrock, brush])
}
