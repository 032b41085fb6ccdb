//! Delivers input to the top screen, and applies the transitions that it returns.

use std::mem::discriminant;

use super::App;
use crate::audio::Sound;
use crate::input::button::{Button, InputEvent, RawInput};
use crate::screens::chat::Chat;
use crate::screens::options::pause::PauseMenu;
use crate::screens::terms::Terms;
use crate::screens::{Screen, ScreenFlags, Transition};
use crate::ui::item::TERMS_BUTTON;

impl App {
    /// Delivers the frame's input events to the top screen one by one. The rest are dropped once an event changes the
    /// screen or the session's phase, or opens or closes a keyboard.
    pub(super) fn handle_input(&mut self, raw_input: &RawInput, elapsed_ms: u32) {
        let state = |app: &Self| (app.is_typing(), discriminant(&app.context.session.phase));
        let shown = state(self);
        // In a menu, a confirm is ignored if it follows another press in the same frame. That press may have moved the
        // cursor or changed the options, and the player has not seen the result.
        let is_menu = !self.is_typing() && !self.screen_flags().contains(ScreenFlags::EVERY_PRESS);
        let mut has_acted = false;
        for event in self.context.input.begin_frame(raw_input, elapsed_ms) {
            if !self.is_screen_shown() || state(self) != shown {
                break;
            }
            self.context.input.deliver(event);
            self.context.is_waiting_to_resume &= !matches!(event, InputEvent::Press(_));
            match event {
                InputEvent::Press(button) if self.opens_pause_menu(button) => {
                    self.context.sound.play(Sound::MenuConfirm);
                    self.open_pause_menu();
                }
                InputEvent::Press(TERMS_BUTTON) if let Some(item) = self.stack.top().shown_item(&self.context) => {
                    let terms = Terms::new(item, &self.context);
                    self.context.sound.play(Sound::Page);
                    // The screen beneath may still be waiting for the server's answer, so that is not discarded.
                    self.stack.push(Box::new(terms));
                }
                InputEvent::Press(Button::A | Button::Start) if is_menu && has_acted => {}
                InputEvent::Text(character) => {
                    self.context.typed.push(character);
                    self.update_screen(0);
                    self.context.typed.clear();
                }
                InputEvent::Press(_) | InputEvent::Repeat(_) => self.update_screen(0),
            }
            has_acted = true;
        }
        self.context.input.end_events();
    }

    pub(super) fn update_screen(&mut self, elapsed_ms: u32) {
        self.context.input.bindings = self.bindings();
        self.context.elapsed_ms = elapsed_ms;
        let is_over_a_fight = self.context.session.is_in_gameplay() && self.stack.depth() == 1;
        if self.stack.is_top_new()
            && (is_over_a_fight || self.screen_flags().contains(ScreenFlags::IGNORES_EARLY_CONFIRM))
        {
            self.context.input.consume(Button::A);
        }
        let transition = self.stack.top_mut().update(&mut self.context);
        self.apply_transition(transition);
    }

    pub(super) fn open_pause_menu(&mut self) {
        self.apply_transition(Transition::open(PauseMenu::new(&self.context.session)));
    }

    /// Whether `button` opens the pause menu, which happens only out of town. Start opens it unless the player is
    /// typing or a pausing screen is open. Menu opens it if there is no screen or dialog to close.
    fn opens_pause_menu(&self, button: Button) -> bool {
        let is_for_the_menu = match button {
            Button::Start => !self.is_typing() && !self.stack.pauses_game(),
            Button::Menu => self.stack.is_base_uncovered(),
            _ => false,
        };
        is_for_the_menu && self.context.session.is_out_of_town()
    }

    fn apply_transition(&mut self, transition: Transition) {
        match transition {
            Transition::Stay => return,
            Transition::Open(screen) => self.open(screen),
            Transition::OpenChat => {
                self.context.sound.play(Sound::MenuTab);
                self.open(Box::new(Chat::new(&self.context.session)));
            }
            Transition::Close => self.stack.pop(),
            Transition::Quit => {
                self.has_quit = true;
                // The frame's remaining presses are dropped.
                self.stack.is_top_shown = false;
            }
        }
        // Consume A, B and Select, so that the press that changed the screen does not act on the next one too. The
        // D-pad is not consumed, so the hero can keep walking.
        for button in [Button::A, Button::B, Button::Select] {
            self.context.input.consume(button);
        }
    }

    fn open(&mut self, screen: Box<dyn Screen>) {
        self.context.toasts.clear();
        // Discard any server answer left over from the previous screen's request, or the new screen would take it as
        // its own.
        self.context.session.take_answer();
        self.stack.push(screen);
    }
}
