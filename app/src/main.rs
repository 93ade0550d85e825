fn main() -> std::process::ExitCode {
    isel_explorer::main()
}
