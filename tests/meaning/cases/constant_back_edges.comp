// Loops whose back edge is never taken, is always taken or is never reached, by a literal and by a constant's value.
// spec: 0=0 1=1
// expect: 32=1 33=3 34=12 35=5 36=7 37=6 38=20
layout(binding = 0) buffer Buffer { uint data[]; };
layout(constant_id = 0) const bool NEVER = true;
layout(constant_id = 1) const bool ALWAYS = false;

uint calls = 0;
bool counted(bool result) {
  ++calls;
  return result;
}

void main() {
  do {
  } while (false);
  data[32] = data[1];

  uint once = data[1];
  do {
    once += 2;
    if (once == 3) continue;
    once = 100;
  } while (NEVER);
  data[33] = once;

  uint doubled = data[3];
  do {
    doubled *= 2;
    if (doubled > 10) break;
  } while (ALWAYS);
  data[34] = doubled;

  uint untouched = data[5];
  while (counted(NEVER)) untouched = 0;
  data[35] = untouched;

  // The break leaves only the loop that disappears.
  uint sum = 0;
  for (uint i = 0; i < data[4]; ++i) {
    do {
      if (i == 1) break;
      sum += i;
    } while (counted(NEVER));
  }
  data[36] = sum + data[2];
  data[37] = calls + data[2];

  for (uint i = data[20]; ALWAYS; ++i) {
    data[38] = i;
    break;
  }
}
