//! Changing the heights of a scene that is running.

use super::GeoScene;
use crate::edits::Edits;
use crate::{EditId, Error, HeightEdit};
use std::sync::Arc;

impl GeoScene {
    /// Changes the ground, on top of all earlier edits. A scene holds up to 10,000.
    ///
    /// The tiles that it touches are meshed again and swapped in over the next updates, colliders by proposal. Drawing,
    /// colliders, queries and scatter all follow. An [`ElevationService`](crate::ElevationService) reads the source alone.
    pub fn add_edit(&mut self, edit: HeightEdit) -> Result<EditId, Error> {
        self.change_edits(|edits| edits.add(edit))
    }

    /// Takes an edit back, in the same way.
    pub fn remove_edit(&mut self, id: EditId) -> Result<(), Error> {
        self.change_edits(|edits| edits.remove(id))
    }

    fn change_edits<T>(
        &mut self,
        change: impl FnOnce(&mut Edits) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let outcome = change(self.new_edits.get_or_insert_with(|| self.recipe.edits.clone()))?;
        self.is_swapping = true;
        Ok(outcome)
    }

    /// Once an update, so that many edits cost one look at each tile.
    pub(super) fn take_in_edits(&mut self) {
        if let Some(edits) = self.new_edits.take() {
            Arc::make_mut(&mut self.recipe).edits = edits;
            self.loader.recipe = self.recipe.clone();
            self.resident.set_edits(self.recipe.clone());
        }
    }
}
