//! The `fxi` command.

// Parsing allocates for every line, and this allocator makes a check markedly faster.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    fxi::main(std::env::args_os())
}
