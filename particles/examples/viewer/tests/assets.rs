//! The files that an effect names.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use effect_stage::{Alpha, halve, load_corners};
use image::{ImageFormat, Rgb, RgbImage, Rgba};
use particles::glam::Vec3;

use super::*;

const SMALL: &str = "--size 16x16 --camera 0,0,2 --steps 1";

#[test]
fn a_texture_is_a_png_or_a_jpeg_whatever_its_name() {
    let folder = Folder::new();
    let textured = |name| folder.view(json!({ "render": { "texture": name } }), SMALL);
    for (name, format) in
        [("a.png", ImageFormat::Png), ("B.JPG", ImageFormat::Jpeg), ("c.png", ImageFormat::Jpeg)]
    {
        let mut bytes = Cursor::new(Vec::new());
        RgbImage::from_pixel(9, 5, Rgb([200, 100, 50])).write_to(&mut bytes, format).unwrap();
        folder.write(name, bytes.get_ref());
        let shown = textured(name).unwrap().1[(8, 8)].0;
        assert!(shown.iter().zip([200, 100, 50]).all(|(a, b)| a.abs_diff(b) <= 2), "{shown:?}");
    }
    folder.write("notes.txt", "no picture");
    assert_refused(textured("notes.txt"), &["notes.txt", "neither a PNG nor a JPEG"]);
    assert_refused(textured("absent.png"), &["absent.png"]);
}

#[test]
fn a_mip_ignores_the_colour_of_transparent_texels() {
    let image = RgbaImage::from_raw(2, 1, vec![255, 0, 0, 254, 0, 255, 0, 0]).unwrap();
    assert_eq!(halve(&image, Alpha::Straight)[(0, 0)], Rgba([255, 0, 0, 127]));
    let premultiplied = halve(&image, Alpha::Premultiplied);
    assert_eq!(premultiplied[(0, 0)], Rgba([188, 188, 0, 127]));
}

const TRIANGLE: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

/// [`TRIANGLE`], mirrored in X and then moved by its parent.
fn triangle(uri: &str) -> Value {
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "translation": [5, 0, 0], "children": [1] }, { "scale": [-2, 1, 1], "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": uri, "byteLength": 36 }],
    })
}

#[test]
fn a_gltf_mesh_is_placed_by_its_nodes_and_keeps_its_front() {
    let (folder, bytes) = (Folder::new(), bytemuck::bytes_of(&TRIANGLE));
    folder.write("the corners.bin", bytes);
    let inline = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes));
    for uri in ["the%20corners.bin", &inline] {
        folder.write("a.gltf", triangle(uri).to_string());
        let corners = load_corners(&folder.0.path().to_owned(), "a.gltf").unwrap();
        let positions: Vec<_> = corners.iter().map(|it| it.position.to_array()).collect();
        assert_eq!(positions, [[5.0, 0.0, 0.0], [5.0, 1.0, 0.0], [3.0, 0.0, 0.0]]);
        assert!(corners.iter().all(|it| it.normal == Vec3::Z));
    }
}

#[test]
fn a_broken_gltf_file_names_its_fault() {
    let folder = Folder::new();
    folder.write("a.bin", bytemuck::bytes_of(&TRIANGLE));
    let shown = |bytes: &[u8]| {
        folder.write("a.gltf", bytes);
        folder.view(json!({ "render": { "geometry": "mesh", "mesh": "a.gltf" } }), SMALL)
    };
    for (place, value, cause) in [
        ("/accessors/0/count", json!(6), "past the end"),
        ("/accessors/0/count", json!(4_000_000_000u32), "limit of 4194304 triangles"),
        ("/nodes/0/children", json!([0]), "its own ancestor"),
        ("/nodes/1/mesh", json!(7), "meshes[7] does not exist"),
        ("/buffers/0/uri", json!("absent.bin"), "absent.bin"),
        ("/scenes/0/nodes", json!([]), "no triangles"),
    ] {
        let mut document = triangle("a.bin");
        *document.pointer_mut(place).unwrap() = value;
        assert_refused(shown(document.to_string().as_bytes()), &["a.gltf", cause]);
    }
    assert_refused(
        shown(&include_bytes!("../../../effects/assets/rock.glb")[..90]),
        &["cut short"],
    );
}

#[test]
fn particles_land_on_a_baked_mesh() {
    let effect = json!({ "version": 1, "sdf": { "type": "grid" }, "layers": [{
        "name": "a",
        "capacity": 1,
        "spawn": { "bursts": [{ "time": 0, "count": 1 }] },
        "offset": [0, 3, 0],
        "initial": { "lifetime": 9, "velocity": [0, -3, 0] },
        "modifiers": [{ "type": "sdf_stick" }],
    }] });
    let folder = Folder::new();
    let file = folder.write("effect.json", effect.to_string());
    assert_refused(view(&file, "--size 8x8"), &["give --sdf-mesh"]);
    let (mut stage, _) = view(&file, "--size 8x8 --sdf-mesh effects/assets/figure.glb").unwrap();
    let crown = stage.read().unwrap()[0][0].position;
    assert!(crown.abs_diff_eq(Vec3::Y * 1.8, 0.015), "{crown}");
}

#[test]
fn a_force_grid_is_read_from_an_fga_file() {
    let folder = Folder::new();
    let pushed = |text: &str| {
        folder.write("wind.fga", text);
        let modifiers = json!([{ "type": "force_field", "grid": "wind.fga" }]);
        folder.view(json!({ "offset": [5, 0, 0], "modifiers": modifiers }), "--size 8x8 --steps 60")
    };
    // Upwards, from 0 m/s² at x = -10 to 4 at x = 10.
    let text = format!("2,2,2,\n-10,-10,-10,\n10,10,10,\n{}", "0,0,0,\n0,4,0,\n".repeat(4));
    for text in [text.clone(), format!("\u{feff}{}", text.replace(",\n", "\r\n").replace(',', " "))]
    {
        let velocity = pushed(&text).unwrap().0.read().unwrap()[0][0].velocity;
        assert!(velocity.abs_diff_eq(Vec3::Y * 3.0, 1e-3), "{velocity}");
    }
    assert_refused(pushed(&format!("{text}1")), &["wind.fga", "has 34 numbers"]);
    assert_refused(pushed(&format!("{text}1,2,3")), &["has 9 entries; expected 8"]);
    assert_refused(pushed(&text.replacen('2', "2.5", 1)), &["whole numbers"]);
    assert_refused(pushed("{}"), &["not an FGA vector field"]);
}
