//! Whether anybody can see the window.

use winit::window::Window;

pub struct Visibility {
    /// As the last event said.
    pub is_covered: bool,
    x11: Option<x11::Link>,
}

impl Visibility {
    pub fn new(window: &Window) -> Self {
        Self { is_covered: false, x11: x11::Link::open(window) }
    }

    /// Covered, minimised or on another desktop. On Wayland no frame is asked for then anyway.
    pub fn is_hidden(&self, window: &Window) -> bool {
        self.is_covered
            || window.is_minimized() == Some(true)
            || self.x11.as_ref().is_some_and(x11::Link::is_unmapped)
    }
}

/// X11 hides a window by unmapping it, of which winit says nothing.
#[cfg(target_os = "linux")]
mod x11 {
    use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
    use x11rb::protocol::xproto::{ConnectionExt, MapState};
    use x11rb::rust_connection::RustConnection;

    pub struct Link {
        connection: RustConnection,
        window: u32,
    }

    impl Link {
        pub fn open(window: &super::Window) -> Option<Self> {
            let RawWindowHandle::Xlib(handle) = window.window_handle().ok()?.as_raw() else {
                return None;
            };
            let (connection, _screen) = RustConnection::connect(None).ok()?;
            Some(Self { connection, window: handle.window.try_into().ok()? })
        }

        pub fn is_unmapped(&self) -> bool {
            let asked = self.connection.get_window_attributes(self.window).ok();
            let attributes = asked.and_then(|cookie| cookie.reply().ok());
            attributes.is_some_and(|attributes| attributes.map_state != MapState::VIEWABLE)
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod x11 {
    pub enum Link {}

    impl Link {
        pub fn open(_: &super::Window) -> Option<Self> {
            None
        }

        pub fn is_unmapped(&self) -> bool {
            match *self {}
        }
    }
}
