//! Reading a command line, for both programs.

use clap::{ArgMatches, Command};

/// The program's options.
pub fn parse<Options: clap::Parser>() -> Options {
    Options::from_arg_matches(&read(Options::command())).unwrap_or_else(|error| error.exit())
}

/// A bad flag ends the program with status 2 and one line: the cause and any suggestion, without the usage that clap
/// sets under them.
pub fn read(program: Command) -> ArgMatches {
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
