//! The keyboard and the mouse.

use std::collections::HashSet;

use eframe::egui::{Event, InputState, Key, MouseWheelUnit};
use glam::Vec2;

/// Points of a touchpad's scrolling that count as one notch of a wheel.
const NOTCH: f32 = 40.0;

/// What the player does in a frame. A headless run does nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// To the right and forwards, each -1, 0 or 1: WASD or the arrows.
    pub way: Vec2,
    /// Shift is down.
    pub hurry: bool,
    /// Pixels dragged to the right and down.
    pub drag: Vec2,
    /// Notches of the wheel, away from the player.
    pub wheel: f32,
}

/// A key that acts once a press.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    ToggleLog,
    PrintPose,
    Reset,
    Quit,
}

/// Keys count by their place on the keyboard, so WASD is a cluster in every layout.
#[derive(Default)]
pub struct Input {
    held: HashSet<Key>,
}

impl Input {
    /// Takes in a frame's events.
    pub fn read(&mut self, state: &InputState) -> (Controls, Vec<Command>) {
        let (mut controls, mut commands) = (Controls::default(), Vec::new());
        for event in &state.events {
            match *event {
                Event::Key { key, physical_key, pressed, .. } => {
                    commands.extend(self.key(physical_key.unwrap_or(key), pressed));
                }
                Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => {
                    controls.wheel += delta.y / NOTCH;
                }
                Event::MouseWheel { delta, .. } => controls.wheel += delta.y,
                // A key released in another window would otherwise stay down for ever.
                Event::WindowFocused(false) => self.held.clear(),
                _ => {}
            }
        }
        // A slow frame can hold a drag's last movement and its release.
        if state.pointer.any_down() || state.pointer.any_released() {
            let drag = state.pointer.delta() * state.pixels_per_point;
            controls.drag = Vec2::new(drag.x, drag.y);
        }
        let down = |keys: [Key; 2]| f32::from(keys.iter().any(|key| self.held.contains(key)));
        controls.way = Vec2::new(
            down([Key::D, Key::ArrowRight]) - down([Key::A, Key::ArrowLeft]),
            down([Key::W, Key::ArrowUp]) - down([Key::S, Key::ArrowDown]),
        );
        controls.hurry = state.modifiers.shift;
        (controls, commands)
    }

    fn key(&mut self, key: Key, is_pressed: bool) -> Option<Command> {
        if !is_pressed {
            self.held.remove(&key);
            return None;
        }
        let is_new = self.held.insert(key);
        let command = match key {
            Key::L => Command::ToggleLog,
            Key::P => Command::PrintPose,
            Key::R => Command::Reset,
            Key::Escape => Command::Quit,
            _ => return None,
        };
        is_new.then_some(command)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn press(key: Key) -> Event {
        let modifiers = Default::default();
        Event::Key { key: Key::Z, physical_key: Some(key), pressed: true, repeat: false, modifiers }
    }

    #[test]
    fn keys_count_by_their_place_until_the_focus_goes() {
        let mut input = Input::default();
        let mut after = |event: Event| {
            let mut state = InputState::default();
            state.events.push(event);
            let (controls, commands) = input.read(&state);
            (controls.way, commands)
        };
        assert_eq!(after(press(Key::W)).0, Vec2::Y);
        assert_eq!(after(press(Key::ArrowDown)).0, Vec2::ZERO);
        assert_eq!(after(press(Key::D)).0, Vec2::X);
        assert_eq!(after(press(Key::R)).1, [Command::Reset]);
        assert_eq!(after(press(Key::R)).1, [], "a held key repeats no command");
        assert_eq!(after(Event::WindowFocused(false)).0, Vec2::ZERO);
    }
}
