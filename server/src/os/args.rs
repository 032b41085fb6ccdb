//! Command-line parsing helpers, shared by the server and the client.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{ArgMatches, Command};

/// The value name of a flag whose value is a chain and a path. A configuration file resolves the path like any other.
pub const CHAIN_AND_FILE: &str = "CHAIN=FILE";

/// Returns the parser for path flags. It expands `~`, which a shell leaves alone in `--flag=~/x` and in variables.
pub fn path_parser() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| expand_home(&path))
}

/// Replaces a leading `~` with the home folder. Rejects other shell syntax, unless a folder really has that name.
pub fn expand_home(path: &Path) -> Result<PathBuf, String> {
    if let Ok(rest) = path.strip_prefix("~") {
        return std::env::home_dir().map(|home| home.join(rest)).ok_or("there is no home folder for ~ to mean".into());
    }
    match path.iter().next().and_then(|first| first.to_str()) {
        Some(first) if first.starts_with(['~', '$']) && !Path::new(first).exists() => {
            Err(format!("{first} is not expanded here; write the path in full, or start it with ~/"))
        }
        _ => Ok(path.into()),
    }
}

/// Parses the program's options, or exits on an error.
pub fn parse<Options: clap::Parser>() -> Options {
    Options::from_arg_matches(&get_matches(Options::command())).unwrap_or_else(|error| error.exit())
}

/// Parses the command line. A bad flag exits with status 2 and one line: the cause and any suggestion, without clap's
/// usage text.
pub fn get_matches(program: Command) -> ArgMatches {
    let name = program.get_name().to_owned();
    program.try_get_matches().unwrap_or_else(|error| {
        if !error.use_stderr() {
            error.exit();
        }
        let text = error.to_string();
        let is_cause = |line: &&str| !line.starts_with("Usage:") && !line.starts_with("For more");
        let cause: Vec<&str> =
            text.lines().map(str::trim).take_while(is_cause).filter(|line| !line.is_empty()).collect();
        eprintln!("{name}: {} (see --help)", cause.join(" ").trim_start_matches("error: "));
        std::process::exit(2)
    })
}
