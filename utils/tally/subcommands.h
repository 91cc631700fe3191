/* Each subcommand is a main function. argv[0] is its name. */
#ifndef TALLY_COMMAND_SUBCOMMANDS_H
#define TALLY_COMMAND_SUBCOMMANDS_H

int doctor_command(int argc, char **argv);
int stat_command(int argc, char **argv);
int record_command(int argc, char **argv);
int report_command(int argc, char **argv);
int run_command(int argc, char **argv);
int diff_command(int argc, char **argv);
int roofline_command(int argc, char **argv);
int list_command(int argc, char **argv);

#endif
