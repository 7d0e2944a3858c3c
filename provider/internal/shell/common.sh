# shellcheck shell=sh
# What every shell of ours starts with. $mark is set before it.

# We run unconfined, so we take no program from a folder that an agent may write.
PATH=/usr/bin:/bin:/usr/sbin:/sbin:/run/current-system/sw/bin:/usr/local/bin:/usr/pkg/bin
# Error texts and times are parsed.
LC_ALL=C TZ=UTC0
export PATH LC_ALL TZ
unset CDPATH
# Nor any library: to a loader, an empty entry means the current folder. Commands get these back.
unset LD_LIBRARY_PATH LD_PRELOAD LD_AUDIT GCONV_PATH BASH_ENV PERL5LIB PERLLIB PERL5OPT PERLIO

newline='
'
# What is kept back for the next section, so that a reply can leave in one write.
unsent=

# section NAME: what is printed next belongs to NAME.
section() {
	printf %s "$unsent${mark:?}$1$newline"
	unsent=
}

# section_later NAME TEXT: a whole section, which leaves with the next one. A jump
# host holds a second write back until the first is acknowledged.
section_later() {
	unsent=$unsent$mark$1$newline$2
}
