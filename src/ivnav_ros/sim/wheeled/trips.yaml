# Instructions for the wheeled robot, written by a language model from the plan and its pictures.
# `start` is [x, y, degrees counter-clockwise from east], and `goal` is [x, y].
# The `test` set was written before any of it was run. Tune on `development` only.

development:
  - floor: ground
    start: [6.1, 1, 90]
    goal: [11.6, 7]
    instruction: >-
      Walk straight down the hallway and into the kitchen. Turn right, walk past the counter and go
      into the laundry room. Stop in front of the washer and dryer.
  - floor: ground
    start: [8.3, 8.6, 180]
    goal: [2.9, 1.6]
    instruction: >-
      Walk past the stove and into the dining room. Turn left at the dining table and go into the
      living room. Stop by the couch.
  - floor: ground
    start: [10.5, 3, 225]
    goal: [1.9, 4.4]
    instruction: >-
      Leave the office and cross the entryway into the living room. Bear right and wait next to the
      piano.
  - floor: ground
    start: [3.8, 8.9, 270]
    goal: [6.1, 1]
    instruction: >-
      Go through the archway into the living room. Take the door on your left into the hallway, turn
      right and stop at the front door.
  - floor: upper
    start: [4.2, 2.4, 90]
    goal: [10.4, 8.8]
    instruction: >-
      Exit the bedroom and turn right. Go down the hall past the stairs and take the door on the left.
      Stop in front of the bookshelves.
  - floor: upper
    start: [10.6, 3.2, 90]
    goal: [4.6, 8.7]
    instruction: >-
      Walk out of the bathroom and turn left. Follow the hallway, then turn right into the gym and
      wait beside the treadmill.
  - floor: ground
    start: [11.3, 4, 250]
    goal: [6.6, 7.1]
    instruction: >-
      Walk out of the office into the entryway. Turn right and go down the hallway. Stop just inside the
      kitchen.
  - floor: ground
    start: [9.7, 1.1, 180]
    goal: [3.7, 7]
    instruction: >-
      Exit the office, turn right and walk up the hallway into the kitchen. Turn left and go through the
      opening into the dining room. Stop by the table.
  - floor: ground
    start: [11.6, 7, 90]
    goal: [6.1, 1.2]
    instruction: >-
      Turn left and leave the laundry room. Walk past the counter, turn left into the hallway and
      continue to the front door.
  - floor: ground
    start: [1.9, 4.2, 0]
    goal: [8.3, 8.8]
    instruction: >-
      Go through the door into the hallway and turn left. Enter the kitchen, bear right and stop at the
      sink.
  - floor: ground
    start: [2.3, 2.7, 90]
    goal: [11.2, 2.2]
    instruction: >-
      Turn right and walk out to the entryway. Go past the front door and the stairs into the office.
      Wait by the desk.
  - floor: ground
    start: [1.6, 6.8, 0]
    goal: [11.4, 7]
    instruction: >-
      Walk past the table into the kitchen. Keep going straight through the kitchen and stop in the
      laundry room.
  - floor: ground
    start: [6.6, 8.8, 270]
    goal: [10.6, 2.2]
    instruction: >-
      Leave the kitchen by the hallway. At the front door turn left and go into the office. Stop near
      the chair.
  - floor: ground
    start: [3.9, 1.3, 90]
    goal: [6.8, 8.8]
    instruction: >-
      Walk across the living room and through the archway. Turn right in the dining room and go into the
      kitchen. Wait by the microwave.
  - floor: ground
    start: [8.2, 6.85, 180]
    goal: [2.3, 2.7]
    instruction: >-
      Walk toward the dining room, then turn left into the hallway. Take the first door on the right and
      stop in the middle of the living room, by the coffee table.
  - floor: ground
    start: [7.75, 1, 0]
    goal: [8.3, 8.6]
    instruction: >-
      Turn around and go right, down the hallway with the rug. In the kitchen turn right and stop by the
      refrigerator.
  - floor: ground
    start: [3.7, 7, 90]
    goal: [9.7, 1.3]
    instruction: >-
      Turn around and go into the living room. Cross it to the far left corner and go through the
      entryway. Stop just inside the office.
  - floor: ground
    start: [6.2, 3.1, 270]
    goal: [11.6, 7]
    instruction: >-
      Turn around and walk into the kitchen. Go right, past the counter, and through the door. Stop by
      the washing machine.
  - floor: ground
    start: [11.2, 2.2, 200]
    goal: [2.6, 2.6]
    instruction: >-
      Go out the door and walk straight past the front door. Continue into the living room and stop near
      the fireplace.
  - floor: ground
    start: [11.4, 7.2, 200]
    goal: [3.5, 3.7]
    instruction: >-
      Go into the kitchen and cross it. Turn left into the hall, then right into the living room, and
      wait there.
  - floor: upper
    start: [1.4, 4, 0]
    goal: [9.7, 6.5]
    instruction: >-
      Walk out of the closet and turn left to leave the bedroom. Turn right, pass the top of the stairs
      and stop in the hall by the next door.
  - floor: upper
    start: [11.5, 8.7, 180]
    goal: [5.6, 4]
    instruction: >-
      Leave the library and turn right. Walk past the stairs and turn left into the bedroom. Stop just
      inside.
  - floor: upper
    start: [3.9, 8.7, 0]
    goal: [10.3, 3.9]
    instruction: >-
      Turn right and exit the gym. Go left down the hallway, and enter the bathroom on the right. Stop
      at the sink.
  - floor: upper
    start: [10.3, 3.9, 70]
    goal: [4.4, 2.6]
    instruction: >-
      Go out the bathroom door and turn left. Walk along the hall, go through the door on the left and
      stop beside the bed.
  - floor: upper
    start: [3.7, 6.5, 0]
    goal: [11.5, 8.7]
    instruction: >-
      Walk down the hallway past the staircase. Turn left into the library, then right, and wait by the
      armchair.
  - floor: upper
    start: [9.7, 6.5, 180]
    goal: [1.4, 4]
    instruction: >-
      Follow the hallway past the stairs and turn left into the bedroom. Turn right and walk into the
      closet.
  - floor: upper
    start: [5.6, 4, 180]
    goal: [11.8, 3.6]
    instruction: >-
      Turn right and go out into the hall. Turn right again and walk toward the window. Enter the
      bathroom on the right and stop by the shower.
  - floor: upper
    start: [9.7, 8.5, 0]
    goal: [3.9, 8.7]
    instruction: >-
      Turn right and step out into the hallway. Turn right, pass the picture and go into the room with
      the exercise equipment. Stop at the treadmill.
  - floor: upper
    start: [5.7, 8.7, 220]
    goal: [11.9, 6.4]
    instruction: >-
      Leave the workout room and turn left. Walk to the far end of the hallway and stop at the window.
  - floor: upper
    start: [12, 6.4, 180]
    goal: [4.2, 3.6]
    instruction: >-
      Walk down the long hallway, past the stairs. Take the last door on the left and stop in the
      bedroom.

test:
  - floor: ground
    start: [6.1, 0.9, 90]
    goal: [7.2, 8.7]
    instruction: >-
      Walk down the hallway past the clock and the painting. Go through the doorway into the kitchen
      and stop in front of the stove.
  - floor: ground
    start: [7.7, 1.1, 180]
    goal: [2.2, 7]
    instruction: >-
      Walk past the front door and into the living room. Turn right and go through the archway into
      the dining room. Wait next to the dining table.
  - floor: ground
    start: [11.6, 7, 180]
    goal: [3.4, 8.2]
    instruction: >-
      Exit the laundry room and walk straight across the kitchen. Continue into the dining room and
      stop at the end of the table.
  - floor: ground
    start: [11.4, 6.8, 180]
    goal: [6.1, 1.1]
    instruction: >-
      Leave the laundry room and walk through the kitchen. Turn left into the hallway and follow the
      rug to the end. Wait by the wooden front door.
  - floor: ground
    start: [2.4, 2.8, 0]
    goal: [11.4, 2.4]
    instruction: >-
      Go through the doorway to the right of the armchair. Walk past the stairs and into the office.
      Stop by the desk with the lamp on it.
  - floor: ground
    start: [3.2, 1.8, 90]
    goal: [8.5, 8.2]
    instruction: >-
      Walk across the living room and into the dining room. Turn right and enter the kitchen. Stop in
      front of the refrigerator.
  - floor: ground
    start: [11.2, 2.2, 180]
    goal: [2.9, 2.2]
    instruction: >-
      Walk out of the office and go straight past the bench and the front door. Enter the living room
      and stop next to the coffee table.
  - floor: ground
    start: [11, 3.9, 270]
    goal: [6.4, 6.6]
    instruction: >-
      Turn right and exit the office. Pass the stairs and turn right down the hallway. Stop once you
      are inside the kitchen.
  - floor: ground
    start: [1.6, 6.8, 0]
    goal: [11.4, 7]
    instruction: >-
      Walk past the table and into the kitchen. Keep going straight, past the refrigerator, and enter
      the laundry room. Wait by the washing machine.
  - floor: ground
    start: [3.7, 9, 270]
    goal: [1.3, 2.6]
    instruction: >-
      With the dining table on your right, walk into the living room. Go past the piano and stop in
      front of the fireplace.
  - floor: ground
    start: [8.6, 8.4, 225]
    goal: [7.7, 1.1]
    instruction: >-
      Exit the kitchen through the door next to the counter. Walk down the hall and turn left. Stop at
      the bottom of the stairs.
  - floor: ground
    start: [8.2, 7, 180]
    goal: [2, 4.5]
    instruction: >-
      Go into the dining room and turn left. Walk through the archway into the living room and wait by
      the piano.
  - floor: ground
    start: [6.2, 3.1, 90]
    goal: [11, 7]
    instruction: >-
      Go forward into the kitchen and turn right. Walk between the counter and the fridge and stop
      just inside the laundry room.
  - floor: ground
    start: [6.6, 8.6, 270]
    goal: [10.4, 1.8]
    instruction: >-
      Walk straight out of the kitchen and down the hallway. At the front door turn left, go past the
      bench and enter the office. Stop near the window.
  - floor: ground
    start: [2, 4.3, 0]
    goal: [8.6, 8.6]
    instruction: >-
      Walk away from the piano and through the door into the hallway. Turn left and go into the
      kitchen. Wait at the sink.
  - floor: ground
    start: [6.2, 4.9, 270]
    goal: [11, 4]
    instruction: >-
      Walk toward the front door and turn left. Go past the staircase into the office, then turn left
      and stop by the computer next to the printer.
  - floor: ground
    start: [7.6, 1.2, 90]
    goal: [4, 9]
    instruction: >-
      Turn left, away from the stairs, and then right down the hallway. In the kitchen turn left and go
      into the dining room. Stop next to the potted plant.
  - floor: ground
    start: [2.4, 6.6, 270]
    goal: [7.6, 1.1]
    instruction: >-
      Enter the living room and walk toward the lamp. Turn left through the doorway beyond the armchair
      and stop by the bench under the mirror.
  - floor: upper
    start: [4.4, 2.2, 90]
    goal: [10.6, 3.9]
    instruction: >-
      Walk out of the bedroom and turn right. Go past the stairs to the far end of the hall and turn
      right into the bathroom. Stop between the sink and the toilet.
  - floor: upper
    start: [11.8, 6.4, 180]
    goal: [4.4, 2.6]
    instruction: >-
      Walk down the hallway, past the painting and the stairs. Turn left into the bedroom and wait at
      the foot of the bed.
  - floor: upper
    start: [11.3, 8.7, 180]
    goal: [4.5, 8.6]
    instruction: >-
      Leave the library through the door on your left and turn right. Walk down the hall and take the
      next door on the right. Stop by the treadmill.
  - floor: upper
    start: [4.8, 8.8, 270]
    goal: [1.4, 4]
    instruction: >-
      Exit the gym, cross the hall and go into the bedroom. Turn right and walk into the closet. Wait
      there.
  - floor: upper
    start: [1.4, 4, 0]
    goal: [7.7, 6.5]
    instruction: >-
      Walk out of the closet and turn left to exit the bedroom. Turn right in the hallway and stop at
      the top of the stairs, by the painting.
  - floor: upper
    start: [10.3, 3.2, 90]
    goal: [11.4, 8.8]
    instruction: >-
      Exit the bathroom and turn left, then go through the first door on the right. Turn right, walk
      along the bookshelves and stop by the leather chair.
  - floor: upper
    start: [5.5, 8.6, 180]
    goal: [11.6, 4.2]
    instruction: >-
      Turn left and leave the exercise room. Turn left again and walk down the hallway toward the
      window. Go into the bathroom on your right and wait by the toilet.
  - floor: upper
    start: [3.8, 1.6, 90]
    goal: [5.5, 8.8]
    instruction: >-
      Walk past the bed and out the bedroom door. Go straight across the hallway into the gym and stop
      next to the exercise bikes.
  - floor: upper
    start: [3.8, 6.4, 0]
    goal: [8.6, 8.6]
    instruction: >-
      Go down the hall with the stairs on your right. Turn left into the room with the bookshelves,
      turn left again and stop in front of the statue.
  - floor: upper
    start: [11.6, 3.6, 135]
    goal: [3.7, 6.4]
    instruction: >-
      Leave the bathroom and turn left. Walk all the way down the hallway and stop by the flowers at
      the end.
  - floor: upper
    start: [9.7, 8.6, 270]
    goal: [3.7, 2]
    instruction: >-
      Walk out to the hallway and turn right. Pass the staircase and turn left into the bedroom. Stop
      in front of the dresser.
  - floor: upper
    start: [5.6, 6.4, 0]
    goal: [10.3, 3]
    instruction: >-
      Walk along the hallway past the stairs. Take the door on the right into the bathroom and stop
      next to the bathtub.
