//! The configuration file. Its keys are the program's flags and its values become their defaults, so each setting is
//! declared once. A flag overrides the environment, which overrides the file.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint};
use toml::{Spanned, Value};

use super::data_dir;
use crate::os::args;

/// A command line whose defaults may come from a configuration file.
pub struct ConfiguredCommand {
    pub command: Command,
    /// Whether the file sets the data folder.
    pub sets_data_dir: bool,
}

/// Reads the TOML `file`, and makes its values the defaults of `command`'s flags. An error names the line at fault.
pub fn apply(command: Command, file: &Path) -> Result<ConfiguredCommand> {
    let bytes = std::fs::read(file).with_context(|| format!("cannot read the configuration {}", file.display()))?;
    let error_at = |at: usize, cause: &str| {
        let line = 1 + bytes[..at.min(bytes.len())].iter().filter(|&&byte| byte == b'\n').count();
        anyhow!("{}, line {line}: {cause}", file.display())
    };
    let text = str::from_utf8(&bytes).map_err(|it| error_at(it.valid_up_to(), "the file must be saved as UTF-8"))?;
    let table: BTreeMap<Spanned<String>, Value> =
        toml::from_str(text).map_err(|error| error_at(error.span().map_or(0, |span| span.start), error.message()))?;
    let sets_data_dir = table.contains_key("data_dir");
    let beside_the_file = file.with_file_name(data_dir::DEFAULT_NAME).into_os_string();
    let mut command = command.mut_arg("data_dir", |setting| setting.default_value(beside_the_file));
    let mut entries: Vec<_> = table.into_iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    for (key, value) in entries {
        let at = key.span().start;
        let key = key.into_inner();
        let setting = settings(&command).find(|setting| setting.get_id() == &key);
        let unknown = || error_at(at, &format!("unknown key {key:?}; `blackthorn-server config` lists them all"));
        let setting = setting.ok_or_else(unknown)?;
        let values = match &value {
            Value::Array(values) if is_list(setting) => values.as_slice(),
            value => std::slice::from_ref(value),
        };
        let parse = |value: &Value| {
            // A value that may hold a password by mistake is not repeated.
            let shown = if setting.is_hide_env_values_set() { "the value given".into() } else { value.to_string() };
            parse_default(setting, value, file)
                .map_err(|cause| error_at(at, &format!("{key} cannot be {shown}: {cause}")))
        };
        let defaults = values.iter().map(parse).collect::<Result<Vec<_>>>()?;
        command = command.mut_arg(key, |setting| setting.default_values(defaults));
    }
    Ok(ConfiguredCommand { command, sets_data_dir })
}

/// Formats the current settings as a configuration file. Paths are absolute, so the file works from any folder.
pub fn to_toml(command: &Command, matches: &ArgMatches) -> Result<String> {
    let mut file =
        "# Settings for blackthorn-server --config FILE. Flags and the environment win over these.\n".to_owned();
    for setting in settings(command) {
        let key = setting.get_id().as_str();
        let help = setting.get_help().cloned().unwrap_or_default();
        write!(file, "\n# {help}.\n")?;
        if is_list(setting) {
            writeln!(file, "{key} = {}", list_to_toml(setting, matches)?)?;
            continue;
        }
        let Some(raw) = matches.get_raw(key).and_then(|mut values| values.next()) else {
            writeln!(file, "# {key} = \"\"")?;
            continue;
        };
        let path = if is_path(setting) { matches.get_one::<PathBuf>(key) } else { None };
        let text = path.map_or(Ok(raw.into()), std::path::absolute)?.into_os_string();
        let text = text.into_string().map_err(|text| anyhow!("{} is not UTF-8", text.display()))?;
        let number = text.parse().ok().filter(|number: &i64| number.to_string() == text).map(Value::Integer);
        writeln!(file, "{key} = {}", number.or(text.parse().ok().map(Value::Boolean)).unwrap_or(Value::String(text)))?;
    }
    Ok(file)
}

fn list_to_toml(setting: &Arg, matches: &ArgMatches) -> Result<Value> {
    let absolute = |path: &Path| std::path::absolute(path).unwrap_or(path.into());
    let values = matches.get_raw(setting.get_id().as_str()).into_iter().flatten();
    let texts = values.map(|value| resolve_chain_file(setting, &value.to_string_lossy(), absolute));
    Ok(texts.collect::<Result<Vec<_>, _>>().map_err(anyhow::Error::msg)?.into())
}

fn settings(command: &Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|flag| flag.get_env().is_some() && flag.get_id() != "config")
}

fn is_path(setting: &Arg) -> bool {
    matches!(setting.get_value_hint(), ValueHint::DirPath | ValueHint::FilePath)
}

fn is_list(setting: &Arg) -> bool {
    matches!(setting.get_action(), ArgAction::Append)
}

/// If the setting takes `CHAIN=FILE`, applies `resolve` to the file in `text`. Returns any other text unchanged.
fn resolve_chain_file(setting: &Arg, text: &str, resolve: impl Fn(&Path) -> PathBuf) -> Result<String, String> {
    let takes_file = setting.get_value_names().is_some_and(|names| names[0] == args::CHAIN_AND_FILE);
    match text.split_once('=').filter(|_| takes_file) {
        // With a colon, it may be a login in place of a file, which the flag's parser must see as it was written.
        Some((_, path)) if path.contains(':') => Ok(text.into()),
        Some((chain, path)) => {
            Ok(format!("{chain}={}", resolve(&args::expand_home(Path::new(path.trim()))?).display()))
        }
        None => Ok(text.into()),
    }
}

/// Converts `value` to the flag's argument text, or returns why the flag would reject it. A relative path is resolved
/// against the file's folder.
fn parse_default(setting: &Arg, value: &Value, file: &Path) -> Result<String, String> {
    let text = match value {
        Value::String(text) if text.is_empty() => return Err("it is empty; remove the line for the default".into()),
        Value::String(text) if is_path(setting) => {
            file.with_file_name(args::expand_home(Path::new(text))?).display().to_string()
        }
        Value::String(text) => resolve_chain_file(setting, text, |path| file.with_file_name(path))?,
        Value::Integer(_) | Value::Boolean(_) if !is_path(setting) => value.to_string(),
        _ => return Err(format!("this key takes no {}", value.type_str())),
    };
    let trial = Command::new("trial").arg(Arg::new("value").value_parser(setting.get_value_parser().clone()));
    let Err(error) = trial.try_get_matches_from(["trial", "--", &text]) else { return Ok(text) };
    let choices = setting.get_possible_values();
    Err(match error.source() {
        Some(cause) if cause.is::<std::num::ParseIntError>() => "it must be a whole number".into(),
        Some(cause) => cause.to_string(),
        None if choices.is_empty() => error.to_string().trim_start_matches("error: ").into(),
        None => format!("choose from {}", choices.iter().map(|it| it.get_name()).collect::<Vec<_>>().join(", ")),
    })
}
