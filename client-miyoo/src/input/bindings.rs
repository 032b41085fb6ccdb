//! Button bindings: the player's remapping of the combat controls. Menus are never remapped.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::input::button::{Button, Buttons};

/// An action that can be rebound.
pub struct Action {
    /// The action's key in the settings file.
    key: &'static str,
    pub label: &'static str,
    /// The default binding, which screens also use to identify the action.
    pub default_button: Button,
}

pub const ACTIONS: [Action; 8] = [
    Action { key: "attack", label: "Attack", default_button: Button::A },
    Action { key: "dodge", label: "Dodge, guard", default_button: Button::B },
    Action { key: "potion", label: "Potion, heal", default_button: Button::X },
    Action { key: "ability", label: "Ability, items", default_button: Button::Y },
    Action { key: "face", label: "Keep facing", default_button: Button::L1 },
    Action { key: "use", label: "Use", default_button: Button::R1 },
    Action { key: "map", label: "Map", default_button: Button::L2 },
    Action { key: "chat", label: "Pings and chat", default_button: Button::R2 },
];

/// Maps each default button to the button bound in its place. No button is bound twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "BTreeMap<String, String>", into = "BTreeMap<String, String>")]
pub struct Bindings([Button; Button::ALL.len()]);

impl Default for Bindings {
    fn default() -> Self {
        Self(Button::ALL)
    }
}

impl Bindings {
    pub fn bound_button(&self, default_button: Button) -> Button {
        self.0[default_button as usize]
    }

    pub fn bound_buttons(&self, defaults: Buttons) -> Buttons {
        Button::ALL
            .into_iter()
            .fold(Buttons::NONE, |all, button| all.with(self.bound_button(button), defaults.has(button)))
    }

    /// Binds an action to `button`. The action that had `button` gets the button that this frees.
    pub fn rebind(&mut self, default_button: Button, button: Button) {
        if let Some(holder) = self.0.iter().position(|&it| it == button) {
            self.0.swap(holder, default_button as usize);
        }
    }
}

impl From<Bindings> for BTreeMap<String, String> {
    fn from(bindings: Bindings) -> Self {
        ACTIONS
            .iter()
            .map(|action| (action.key.into(), format!("{:?}", bindings.bound_button(action.default_button))))
            .collect()
    }
}

impl TryFrom<BTreeMap<String, String>> for Bindings {
    type Error = String;

    fn try_from(table: BTreeMap<String, String>) -> Result<Self, String> {
        let mut bindings = Self::default();
        let mut taken = Buttons::NONE;
        for (action, name) in ACTIONS.iter().filter_map(|action| Some((action, table.get(action.key)?))) {
            let button =
                ACTIONS.iter().map(|it| it.default_button).find(|&button| name.parse() == Ok(Buttons::from(button)));
            let button = button
                .ok_or_else(|| format!("{} cannot be on \"{name}\": use A, B, X, Y, L1, R1, L2 or R2", action.key))?;
            if taken.has(button) {
                return Err(format!("{name} is given to two actions"));
            }
            taken = taken.with(button, true);
            bindings.rebind(action.default_button, button);
        }
        Ok(bindings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_may_be_partial_and_its_errors_are_explained() {
        let read = |text: &str| toml::from_str::<Bindings>(text).map_err(|error| error.message().to_owned());
        let bindings = read("attack = 'y'\ndodge = 'R1'\nwhistle = 'A'").unwrap();
        assert_eq!(
            [Button::A, Button::B, Button::Y].map(|it| bindings.bound_button(it)),
            [Button::Y, Button::R1, Button::A]
        );
        assert_eq!(read(&toml::to_string(&bindings).unwrap()), Ok(bindings));
        assert_eq!(read("attack = 'X'\nmap = 'X'"), Err("X is given to two actions".into()));
        assert!(read("use = 'Start'").unwrap_err().starts_with("use cannot be on \"Start\""));
    }
}
