//! Button bindings: the player's remapping of the combat controls. Menus are never remapped.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::button::{Button, Buttons};

/// An action that can be rebound.
pub struct Action {
    /// The action's key in the settings file.
    key: &'static str,
    pub label: &'static str,
    /// The default binding, which screens also use to identify the action.
    pub usual: Button,
}

pub const ACTIONS: [Action; 8] = [
    Action { key: "attack", label: "Attack", usual: Button::A },
    Action { key: "dodge", label: "Dodge, guard", usual: Button::B },
    Action { key: "potion", label: "Potion, heal", usual: Button::X },
    Action { key: "ability", label: "Ability, items", usual: Button::Y },
    Action { key: "face", label: "Keep facing", usual: Button::L1 },
    Action { key: "use", label: "Use", usual: Button::R1 },
    Action { key: "map", label: "Map", usual: Button::L2 },
    Action { key: "chat", label: "Pings and chat", usual: Button::R2 },
];

/// Maps each default button to the button bound in its place. No button is bound twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "BTreeMap<String, String>", into = "BTreeMap<String, String>")]
pub struct Layout([Button; Button::ALL.len()]);

impl Default for Layout {
    fn default() -> Self {
        Self(Button::ALL)
    }
}

impl Layout {
    pub fn of(&self, usual: Button) -> Button {
        self.0[usual as usize]
    }

    pub fn of_all(&self, usual: Buttons) -> Buttons {
        Button::ALL.into_iter().fold(Buttons::NONE, |all, button| all.with(self.of(button), usual.has(button)))
    }

    /// Binds an action to `button`. The action that had `button` gets the button that this frees.
    pub fn assign(&mut self, usual: Button, button: Button) {
        if let Some(holder) = self.0.iter().position(|&it| it == button) {
            self.0.swap(holder, usual as usize);
        }
    }
}

impl From<Layout> for BTreeMap<String, String> {
    fn from(layout: Layout) -> Self {
        ACTIONS.iter().map(|action| (action.key.into(), format!("{:?}", layout.of(action.usual)))).collect()
    }
}

impl TryFrom<BTreeMap<String, String>> for Layout {
    type Error = String;

    fn try_from(table: BTreeMap<String, String>) -> Result<Self, String> {
        let (mut layout, mut taken) = (Self::default(), Buttons::NONE);
        for (action, name) in ACTIONS.iter().filter_map(|action| Some((action, table.get(action.key)?))) {
            let button = ACTIONS.iter().map(|it| it.usual).find(|&button| name.parse() == Ok(Buttons::from(button)));
            let button = button
                .ok_or_else(|| format!("{} cannot be on \"{name}\": use A, B, X, Y, L1, R1, L2 or R2", action.key))?;
            if taken.has(button) {
                return Err(format!("{name} is given to two actions"));
            }
            taken = taken.with(button, true);
            layout.assign(action.usual, button);
        }
        Ok(layout)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_may_be_partial_and_its_mistakes_are_named() {
        let read = |text: &str| toml::from_str::<Layout>(text).map_err(|error| error.message().to_owned());
        let layout = read("attack = 'y'\ndodge = 'R1'\nwhistle = 'A'").unwrap();
        assert_eq!([Button::A, Button::B, Button::Y].map(|it| layout.of(it)), [Button::Y, Button::R1, Button::A]);
        assert_eq!(read(&toml::to_string(&layout).unwrap()), Ok(layout));
        assert_eq!(read("attack = 'X'\nmap = 'X'"), Err("X is given to two actions".into()));
        assert!(read("use = 'Start'").unwrap_err().starts_with("use cannot be on \"Start\""));
    }
}
