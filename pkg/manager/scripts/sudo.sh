# shellcheck shell=sh
# "sudo -l COMMAND" also succeeds for a command that will ask for a password, so the rules are read too.

# Fails if sudo refuses the command, or if the last rule that covers it wants a password.
passwordless() { # COMMAND ARGUMENT...
  wanted=$(sudo -n -l "$@" 2>/dev/null) || return
  sudo -n -ll 2>/dev/null | {
    tab=$(printf '\t') usual=asks entry='' verdict=free
    while IFS= read -r line; do
      case $line in
        *' entry:'* | 'LDAP Role:'*) entry=$usual ;;
        *RunAsUsers:*ALL* | *RunAsUsers:*root* | *RunAsUsers:*'#0'*) ;;
        *RunAsUsers:*) entry=foreign ;;
        "$tab"*) [ "$entry" != foreign ] && covers "${line#"$tab"}" && verdict=$entry ;;
        *'!authenticate'*) case $entry in '') usual=free ;; asks) entry=free ;; esac ;;
        *Options:*authenticate*) [ "$entry" = foreign ] || entry=asks ;;
      esac
    done
    [ "$verdict" = free ]
  }
}

# A rule may spell the program's directory in another way, as /bin for /usr/bin.
covers() { # RULE
  program=${1%% *} call=${wanted%% *}
  arguments=${1#"$program"} given=${wanted#"$call"}
  case $program in ALL) return ;; */) [ -x "$program${call##*/}" ]; return ;; esac
  # shellcheck disable=SC2254 # rules are patterns
  case ${call##*/} in ${program##*/}) ;; *) return 1 ;; esac
  # shellcheck disable=SC2254
  case $arguments in
    '') ;;
    ' ""') [ -z "$given" ] ;;
    ' ^'*) printf '%s\n' "${given# }" | grep -Eq -- "${arguments# }" ;;
    *) case $given in $arguments) ;; *) return 1 ;; esac ;;
  esac
}
