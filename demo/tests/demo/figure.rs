//! The built-in fox, as a figure with a rig.

use glam::{Vec3, vec3};
use render_deferred::{Figure, Footing, Model, Rig};

fn fox() -> Figure {
    let model = Model::from_bytes(include_bytes!("../../assets/fox.glb")).unwrap();
    let [neck, loose] = [["neck", "head"], ["tail_1", "tail_2"]]
        .map(|names| names.map(|name| node(&model, name)).to_vec());
    let mut figure = Figure::new(model, 0, &[1, 2], 1.7, 0.9).unwrap();
    figure.set_rig(Rig::new(neck, loose)).unwrap();
    figure
}

fn node(model: &Model, name: &str) -> usize {
    model.node_names().iter().position(|it| it == name).unwrap()
}

fn joint(figure: &Figure, name: &str) -> glam::Mat4 {
    figure.transform() * figure.pose().matrix(node(figure.model(), name)).unwrap()
}

#[test]
fn each_paw_meets_uneven_ground() {
    let mut figure = fox();
    figure.advance(&Footing::new(Vec3::ZERO, Vec3::Z, 0.0), 0.1).unwrap();
    let paws = |figure: &Figure| {
        ["paw_left", "paw_right", "foot_left", "foot_right"]
            .map(|name| joint(figure, name).w_axis.truncate())
    };
    let (level, ground) = (paws(&figure), |at: Vec3| 0.04 * at.x.signum() + 0.08 * at.z);
    figure.plant_feet(|at| Some(ground(at)));
    for (before, after) in level.into_iter().zip(paws(&figure)) {
        assert!(
            after.distance(before + Vec3::Y * ground(before)) < 0.012,
            "{before} went to {after}"
        );
    }
}

#[test]
fn the_head_turns_to_its_gaze_and_the_tail_lags_behind_a_turn() {
    let (mut figure, mut footing) = (fox(), Footing::new(Vec3::ZERO, Vec3::Z, 0.0));
    let mut unrigged = fox();
    unrigged.set_rig(Rig::default()).unwrap();
    let mut play = |footing: &Footing, seconds| {
        [&mut figure, &mut unrigged].map(|it| {
            it.advance(footing, seconds).map(|()| [joint(it, "head"), joint(it, "tail_4")]).unwrap()
        })
    };
    footing.gaze = Some(vec3(10.0, 0.6, 10.4));
    let [[head, _], [plain, _]] = play(&footing, 3.0);
    let bearing = |it: glam::Mat4| it.z_axis.x.atan2(it.z_axis.z).to_degrees();
    assert!((bearing(head) - bearing(plain) - 45.0).abs() < 3.0, "{}", bearing(head));

    // A turn to the left swings the tail to the right, and it stays behind on the left.
    let lag = |[[_, tail], [_, plain]]: [[glam::Mat4; 2]; 2]| {
        (tail.w_axis - plain.w_axis).dot(plain.x_axis)
    };
    let turning = (1..=15_u8).map(|step| {
        footing.facing = glam::Quat::from_rotation_y(f32::from(step) * 0.06) * Vec3::Z;
        lag(play(&footing, 1.0 / 60.0))
    });
    assert!(turning.fold(0.0, f32::max) > 0.05);
    assert!(lag(play(&footing, 5.0)).abs() < 1e-3);
    assert!(
        fox().set_rig(Rig::new(vec![999], Vec::new())).unwrap_err().to_string().contains("rig")
    );
}
