fn main() -> std::process::ExitCode {
    warpsweep_cli::main("host")
}
