#!/usr/bin/perl
# Imitates sandbox-exec with bubblewrap, for rules of the form that dshremote writes.
use strict;
my (%parameters, $rules);
while ((my $flag = shift) ne '--') {
	if    ($flag eq '-D') { my ($name, $value) = split /=/, shift, 2; $parameters{$name} = $value }
	elsif ($flag eq '-p') { $rules = shift }
	else                  { die "sandbox-exec: illegal option $flag\n" }
}
$rules =~ /^\(version 1\) \(allow default\) \(deny file-write\*\)/ or die "sandbox-exec: unknown profile\n";
my @mounts = qw(--ro-bind / / --dev /dev);
while ($rules =~ /\((allow|deny) file-write\* \(subpath \(param "(\w+)"\)\)\)/g) {
	my $path = $parameters{$2} or die "sandbox-exec: unbound parameter $2\n";
	push @mounts, $1 eq 'allow' ? '--bind-try' : '--ro-bind-try', $path, $path;
}
exec '/usr/games/bwrap', @mounts, '--', @ARGV;
