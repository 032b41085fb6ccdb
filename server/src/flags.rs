//! Reading a command line, for both programs.

/// The program's options. A bad flag ends it with status 2 and one line: the cause and any suggestion, without the
/// usage that clap sets under them.
pub fn parse<Options: clap::Parser>() -> Options {
    Options::try_parse().unwrap_or_else(|error| {
        if !error.use_stderr() {
            error.exit();
        }
        let text = error.to_string();
        let is_cause = |line: &&str| !line.starts_with("Usage:") && !line.starts_with("For more");
        let cause: Vec<&str> =
            text.lines().map(str::trim).take_while(is_cause).filter(|line| !line.is_empty()).collect();
        let program = Options::command();
        eprintln!("{}: {} (see --help)", program.get_name(), cause.join(" ").trim_start_matches("error: "));
        std::process::exit(2)
    })
}
