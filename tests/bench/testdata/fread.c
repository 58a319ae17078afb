/* Loads a gauge field into new memory one site at a time, as lattice codes in C mostly do. */
#include <stdio.h>
#include <stdlib.h>

typedef double site[72];

site *field; /* global, so that the compiler keeps it */

int main(int argc, char **argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: fread FILE SITES\n");
    return 2;
  }
  long sites = atol(argv[2]);
  field = malloc(sites * sizeof(site));
  FILE *file = fopen(argv[1], "rb");
  if (!field || !file) {
    perror(argv[1]);
    return 1;
  }
  for (long n = 0; n < sites; n++) {
    if (fread(field[n], sizeof(site), 1, file) != 1) {
      fprintf(stderr, "%s: %ld sites could not be read\n", argv[1], sites - n);
      return 1;
    }
  }
  return fclose(file) != 0;
}
