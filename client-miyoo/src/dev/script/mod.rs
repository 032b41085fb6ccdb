//! `--script`: plays the game from lines of text, through the same buttons as a player.

mod line;

use std::io::{BufRead, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use anyhow::{Context, Error, Result, bail, ensure};

use self::line::ScriptLine;
use super::autoplay::Autoplay;
use crate::app::{App, ScreenId};
use crate::gfx::render::Renderer;
use crate::input::button::{Buttons, RawInput};

/// How long buttons stay up after a line has held them, so that two taps count separately.
const RELEASE_MS: u32 = 50;

struct ParsedLine {
    /// "FILE: line N", for error messages.
    location: String,
    line: Result<ScriptLine, String>,
}

struct RunningLine {
    location: String,
    line: ScriptLine,
    /// How long the line has run for, or `None` if it has not begun.
    spent_ms: Option<u32>,
}

pub struct Script {
    lines: Receiver<ParsedLine>,
    current: Option<RunningLine>,
    autoplay: Autoplay,
}

impl Script {
    /// Opens a script file. `-` is standard input, whose lines run as they arrive.
    pub fn open(path: &Path) -> Result<Self> {
        if path != Path::new("-") {
            let text =
                std::fs::read_to_string(path).with_context(|| format!("cannot read the script {}", path.display()))?;
            return Self::from_text(&path.display().to_string(), &text);
        }
        let (sender, lines) = mpsc::sync_channel(64);
        std::thread::spawn(move || {
            let lines = std::io::stdin().lock().lines().map(|line| line.map_err(|error| error.to_string()));
            parse("standard input", lines).try_for_each(|line| sender.send(line))
        });
        Ok(Self { lines, current: None, autoplay: Autoplay::default() })
    }

    /// Parses a whole script, so that every line is checked before any runs.
    pub fn from_text(name: &str, text: &str) -> Result<Self> {
        let (sender, lines) = mpsc::channel();
        for ParsedLine { location, line } in parse(name, text.lines().map(|line| Ok(line.into()))) {
            let line = line.map_err(Error::msg).context(location.clone())?;
            sender.send(ParsedLine { location, line: Ok(line) })?;
        }
        Ok(Self { lines, current: None, autoplay: Autoplay::default() })
    }

    /// Runs the script for one frame: adds its input to `raw_input`, saves screenshots and prints `state` lines to
    /// `output`. Returns false when the script has ended.
    pub fn update(
        &mut self,
        app: &App,
        raw_input: &mut RawInput,
        elapsed_ms: u32,
        output: &mut dyn Write,
    ) -> Result<bool> {
        loop {
            let RunningLine { location, line, spent_ms } = match self.current.take() {
                Some(running) => {
                    RunningLine { spent_ms: running.spent_ms.map(|ms| ms.saturating_add(elapsed_ms)), ..running }
                }
                None => match self.lines.try_recv() {
                    Ok(ParsedLine { location, line }) => {
                        let line = line.map_err(Error::msg).with_context(|| location.clone())?;
                        RunningLine { location, line, spent_ms: None }
                    }
                    Err(error) => return Ok(error == TryRecvError::Empty),
                },
            };
            // Input waits for its screen to be drawn, or it would be dropped.
            if spent_ms.is_none()
                && matches!(line, ScriptLine::Hold(..) | ScriptLine::Type(_))
                && !app.is_screen_shown()
            {
                self.current = Some(RunningLine { location, line, spent_ms: None });
                return Ok(true);
            }
            let has_begun = spent_ms.is_some();
            let spent_ms = spent_ms.unwrap_or(0);
            let is_done = match &line {
                ScriptLine::Hold(buttons, ms) => {
                    raw_input.held |= if spent_ms < (*ms).max(1) { *buttons } else { Buttons::NONE };
                    // The buttons are up for at least one frame, however long frames take.
                    Ok(spent_ms.saturating_sub(elapsed_ms) >= (*ms).max(1) && spent_ms >= ms.saturating_add(RELEASE_MS))
                }
                ScriptLine::Wait(ms) => Ok(spent_ms >= *ms),
                ScriptLine::Type(_) if has_begun => Ok(true),
                ScriptLine::Type(text) => type_into(app, text, raw_input).map(|()| false),
                ScriptLine::Until(screen, limit_ms) => has_reached(app, *screen, spent_ms, *limit_ms),
                ScriptLine::Autoplay(screen, limit_ms) => {
                    if app.screen() != *screen {
                        raw_input.held |= self.autoplay.buttons(app, *screen, elapsed_ms);
                    }
                    has_reached(app, *screen, spent_ms, *limit_ms)
                }
                ScriptLine::Shot(path) => save_screenshot(app, path).map(|()| true),
                ScriptLine::State => print_state(app, output).map(|()| true),
            };
            if !is_done.with_context(|| location.clone())? {
                self.current = Some(RunningLine { location, line, spent_ms: Some(spent_ms) });
                return Ok(true);
            }
        }
    }
}

fn parse(name: &str, lines: impl Iterator<Item = Result<String, String>>) -> impl Iterator<Item = ParsedLine> {
    lines.zip(1..).filter_map(move |(text, number): (_, u64)| {
        let line = text.and_then(|text| ScriptLine::parse(&text)).transpose()?;
        Some(ParsedLine { location: format!("{name}: line {number}"), line })
    })
}

fn type_into(app: &App, text: &str, raw_input: &mut RawInput) -> Result<()> {
    ensure!(app.is_typing(), "no keyboard is open on the screen {}", app.screen());
    raw_input.type_text(text);
    Ok(())
}

fn has_reached(app: &App, screen: ScreenId, spent_ms: u32, limit_ms: u32) -> Result<bool> {
    if app.screen() != screen && spent_ms >= limit_ms {
        let text = app.script_state().text.join(" | ").replace('\n', " ");
        bail!("the screen {screen} did not come within {limit_ms} ms; {} shows: {text}", app.screen());
    }
    Ok(app.screen() == screen && app.is_screen_ready())
}

fn save_screenshot(app: &App, path: &Path) -> Result<()> {
    let png = Renderer::new(app.atlas()).render(app.draw_list()).to_png()?;
    std::fs::write(path, png).with_context(|| format!("cannot write {}", path.display()))
}

fn print_state(app: &App, output: &mut dyn Write) -> Result<()> {
    writeln!(output, "{}", serde_json::to_string(&app.script_state())?)?;
    Ok(output.flush()?)
}
