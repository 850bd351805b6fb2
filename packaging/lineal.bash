# Bash completion for lineal. Commands, flags and their values come from its own help.
_lineal() {
    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} words help
    [[ $word == = ]] && word=
    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}
    if ((COMP_CWORD == 1)); then
        words=$("$1" --help | sed -n '/^Examples/q; s/^  \([a-z]*\) .*/\1/p')
    else
        help=$("$1" "${COMP_WORDS[1]}" --help-all 2>/dev/null)
        if [[ $word == -* ]]; then
            words=$(grep -oE '^ +(-., )?--[a-z-]+' <<<"$help" | grep -oE -- '--[a-z-]+')
        elif [[ $flag == --* ]]; then
            words=$(grep -oE -- "^ +$flag=[^ ]+" <<<"$help" | cut -d= -f2 | tr '|' '\n' | grep '^[a-z]')
        elif [[ $flag == bench ]]; then
            words=$(grep -oE '[a-z]+(\|[a-z]+)+' <<<"$help" | head -n 1 | tr '|' '\n')
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _lineal lineal
