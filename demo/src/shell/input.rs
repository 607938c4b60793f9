//! The keyboard and the mouse.

use std::collections::HashSet;

use glam::{Vec2, Vec3};
use winit::event::{ElementState, KeyEvent, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use crate::world::{Fox, Orbit, direction};

/// Degrees of orbit for each pixel dragged.
const DRAG: f32 = 0.25;

/// A key that acts once a press.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    ToggleLog,
    PrintPose,
    Reset,
    Quit,
}

#[derive(Default)]
pub struct Input {
    held: HashSet<KeyCode>,
    dragging: bool,
    cursor: Option<Vec2>,
}

impl Input {
    /// Takes in one event. Drags and the wheel go straight to `orbit`.
    pub fn handle(&mut self, event: &WindowEvent, orbit: &mut Orbit) -> Option<Command> {
        match *event {
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat: false, .. },
                ..
            } => return self.key(key, state),
            WindowEvent::MouseInput { state, .. } => self.dragging = state.is_pressed(),
            WindowEvent::CursorMoved { position, .. } => {
                let now = Vec2::new(position.x as f32, position.y as f32);
                if let Some(before) = self.cursor.replace(now).filter(|_| self.dragging) {
                    orbit.adjust((now - before) * DRAG, 1.0);
                }
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 40.0,
                };
                orbit.adjust(Vec2::ZERO, 0.9_f32.powf(notches));
            }
            // A key released in another window would otherwise stay down for ever.
            WindowEvent::Focused(false) => *self = Self::default(),
            _ => {}
        }
        None
    }

    fn key(&mut self, key: KeyCode, state: ElementState) -> Option<Command> {
        if !state.is_pressed() {
            self.held.remove(&key);
            return None;
        }
        self.held.insert(key);
        match key {
            KeyCode::KeyL => Some(Command::ToggleLog),
            KeyCode::KeyP => Some(Command::PrintPose),
            KeyCode::KeyR => Some(Command::Reset),
            KeyCode::Escape => Some(Command::Quit),
            _ => None,
        }
    }

    /// The velocity that the held keys ask of the fox, relative to the camera.
    pub fn velocity(&self, orbit: Orbit) -> Vec3 {
        use KeyCode::*;
        let down = |keys: [KeyCode; 2]| keys.iter().any(|key| self.held.contains(key));
        let ways = [[KeyW, ArrowUp], [KeyD, ArrowRight], [KeyS, ArrowDown], [KeyA, ArrowLeft]];
        let sum: Vec3 = (ways.into_iter().zip([0.0, 90.0, 180.0, 270.0]))
            .filter(|&(keys, _)| down(keys))
            .map(|(_, turn)| direction(orbit.yaw + turn))
            .sum();
        let speed = if down([ShiftLeft, ShiftRight]) { Fox::RUN } else { Fox::WALK };
        // Opposite keys cancel to a rounding error, which must not be normalised.
        if sum.length() > 0.5 { sum.normalize() * speed } else { Vec3::ZERO }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_move_relative_to_the_camera() {
        let east = Orbit { yaw: 90.0, pitch: 10.0, distance: 5.0 };
        let mut input = Input::default();
        input.key(KeyCode::KeyW, ElementState::Pressed);
        assert!(input.velocity(east).abs_diff_eq(Vec3::X * Fox::WALK, 1e-5));
        input.key(KeyCode::ArrowDown, ElementState::Pressed);
        assert_eq!(input.velocity(east), Vec3::ZERO);
        input.key(KeyCode::KeyD, ElementState::Pressed);
        input.key(KeyCode::ShiftLeft, ElementState::Pressed);
        assert!(input.velocity(east).abs_diff_eq(Vec3::Z * Fox::RUN, 1e-5));
        input.handle(&WindowEvent::Focused(false), &mut { east });
        assert_eq!(input.velocity(east), Vec3::ZERO);
    }
}
