#!/bin/bash
# Completes ksweep's commands, options and their choices, all from its own help. Anything else is a
# file. In zsh, run `autoload bashcompinit && bashcompinit` and then source this.

_ksweep_commands() {
    "$1" --help | sed -n '/^Examples:/q; s/^  \([a-z-]*\) .*/\1/p'
}

_ksweep() {
    local program=${COMP_WORDS[0]/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]}
    local before=${COMP_WORDS[COMP_CWORD - 1]} choices='' help

    if ((COMP_CWORD == 1)) || [[ $before == help ]]; then
        choices=$(_ksweep_commands "$program")
    else
        help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
        if [[ $word == -* ]]; then
            choices="--help $(sed -n 's/^  \(--[a-z_-]*\).*/\1/p' <<<"$help")"
        else
            choices=$(awk -v option="$before" '$1 == option && gsub(/\|/, " ", $2) { print $2 }' \
                <<<"$help")
        fi
    fi
    # shellcheck disable=SC2207 # They are plain words, and zsh has no mapfile.
    COMPREPLY=($(compgen -W "$choices" -- "$word"))
}

complete -o default -F _ksweep ksweep
