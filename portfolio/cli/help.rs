//! `petrace completions` and `petrace manual`, both made from the definitions of the commands.

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::arguments::Arguments;

pub(super) fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "petrace", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// One page in roff, with a section for each command.
pub(super) fn manual() -> std::io::Result<String> {
    let mut program = Arguments::command().disable_help_subcommand(true);
    program.build();
    let (mut page, whole) = (Vec::new(), Man::new(program.clone()));
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    whole.render_synopsis_section(&mut page)?;
    whole.render_description_section(&mut page)?;
    for command in program.get_subcommands().filter(|command| !command.is_hide_set()) {
        let (mut section, part) = (Vec::new(), Man::new(command.clone()));
        part.render_description_section(&mut section)?;
        part.render_synopsis_section(&mut section)?;
        part.render_options_section(&mut section)?;
        page.extend(format!(".SH \"PETRACE {}\"\n", command.get_name().to_uppercase()).bytes());
        page.extend(
            String::from_utf8_lossy(&section)
                .replace(".SH DESCRIPTION\n", "")
                .replace(".SH ", ".SS ")
                .bytes(),
        );
    }
    let mut ending = Vec::new();
    whole.render_extra_section(&mut ending)?;
    Ok(format!(
        "{}{}",
        String::from_utf8_lossy(&page),
        String::from_utf8_lossy(&ending).replace(".SH EXTRA", ".SH \"EXIT STATUS\"")
    ))
}
