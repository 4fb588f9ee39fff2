//! What the program says about itself.

use crate::support::Workspace;

/// The commands that `help` lists.
fn commands(help: &str) -> Vec<&str> {
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names =
        listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").collect()
}

#[test]
fn every_command_has_an_example_of_itself() {
    let (workspace, mut waiting, mut lacking) = (Workspace::new(), vec![String::new()], Vec::new());
    while let Some(command) = waiting.pop() {
        let help = workspace.succeed(&format!("{command} --help"));
        waiting.extend(commands(&help).iter().map(|name| format!("{command} {name}")));
        if !help.split_once("\nExample").is_some_and(|(_, example)| example.contains(&command)) {
            lacking.push(command);
        }
    }
    assert_eq!(lacking, [""; 0]);
}

#[test]
fn every_shell_completes_every_command() {
    let workspace = Workspace::new();
    let help = workspace.succeed("--help");
    assert!(commands(&help).contains(&"visualize"));
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = workspace.succeed(&format!("completions {shell}"));
        assert!(commands(&help).iter().chain(&["max-mse"]).all(|word| script.contains(word)), "{shell}");
    }
    assert!(!workspace.path("out").exists());
}

#[test]
fn the_short_help_has_the_few_flags_that_open_the_long_one() {
    let workspace = Workspace::new();
    let flags = |arguments: String| -> Vec<String> {
        let help = workspace.succeed(&arguments);
        let own = help.split("Options of every command").next().unwrap();
        let lines = own.lines().filter_map(|line| line.strip_prefix("      --"));
        lines.map(|line| line.split(' ').next().unwrap().to_owned()).collect()
    };
    let help = workspace.succeed("--help");
    for command in commands(&help).into_iter().chain(["campaign insilico", "campaign replay"]) {
        let (short, long) = (flags(format!("{command} -h")), flags(format!("{command} --help")));
        assert!(short.len() <= 8 && long.starts_with(&short), "{command}: {short:?}");
    }
    assert_eq!(flags("learn -h".into())[..3], ["fit", "size", "length"]);
    assert!(flags("learn --help".into()).contains(&"discretization".into()));
}
